"""Holds `levelmod fit --formula` to SciPy's `curve_fit`. Usage: curve_fit.py BINARY

SciPy starts at the true numbers, and levelmod is given no start at all.
"""

import json
import subprocess
import sys

import numpy as np
from scipy.optimize import curve_fit

# Each formula with its names, its true numbers and its last level.
CASES = [
    ("a * level ^ b", "ab", [2e-4, 3.7], 100),
    ("a * level ^ b + c", "abc", [3e6, 0.4, 2e7], 60),
    ("a * level ^ b + c", "abc", [0.05, 2.6, 900], 80),
    ("a * exp(b * level)", "ab", [5e7, 3e-4], 5000),
    ("a * exp(b * level) + c", "abc", [4e-3, 0.21, 150], 70),
    ("a * b ^ level", "ab", [8e5, 0.93], 50),
    ("a / (1 + exp(-b * (level - c)))", "abc", [2e9, 4e-3, 1500], 3000),
    ("a / (1 + exp(-b * (level - c))) + d", "abcd", [6e-4, 0.3, 35, 2e-4], 80),
    ("a / (1 + b * exp(-c * level))", "abc", [7e4, 5e3, 0.17], 100),
    ("a * level / (b + level)", "ab", [8e-3, 4e4], 200000),
    ("(a + b * level) / (1 + c * level)", "abc", [3e6, 2e3, 5e-2], 200),
    ("a * level ^ 2 / (b + c * level + level ^ 2)", "abc", [9e6, 4e5, 30], 2000),
]


def main(binary):
    noise = np.random.default_rng(1)
    for formula, names, truth, last in CASES:

        def model(level, *numbers, formula=formula, names=names):
            scope = {"level": level, "exp": np.exp, **dict(zip(names, numbers, strict=True))}
            return eval(formula.replace("^", "**"), scope)

        levels = np.linspace(1, last, 90)
        values = model(levels, *truth) * (1 + 0.01 * noise.standard_normal(levels.size))
        theirs, _ = curve_fit(model, levels, values, p0=truth, xtol=1e-14, ftol=1e-14)

        sheet = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(levels, values, strict=True))
        call = [binary, "fit", "-", "--x", "x", "--y", "y", "--formula", formula]
        answer = subprocess.check_output([*call, "--format", "json"], input=sheet, text=True)
        ours = json.loads(answer)["fits"][0]["parameters"]
        np.testing.assert_allclose([ours[name] for name in names], theirs, 2e-5, err_msg=formula)
    print(f"{len(CASES)} fits agree with SciPy")


if __name__ == "__main__":
    main(sys.argv[1])
