"""The benchmark's game in NumPy, solved by SciPy at its defaults. Usage: evolve.py SEED"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, OptimizeResult, differential_evolution

Array = NDArray[np.float64]

BOUNDS = Bounds([1, 10, 0, 1, 5, 0.1], [1.2, 300, 10, 3, 200, 5])
LEVEL = np.arange(1.0, 51.0)


def above(value: Array | float, limit: Array | float) -> Array:
    """By what share of the limit the value is above it."""
    return np.asarray(np.maximum(value / limit - 1, 0))


def miss(inputs: Array, base_hp: Array, plating: Array) -> float:
    growth, armor_k, attack_gain, xp_power, xp_scale, gold_rate = inputs
    hp = np.floor(base_hp * growth ** (LEVEL - 1))
    attack = 12 + attack_gain * LEVEL
    hits = np.ceil(hp / (attack * armor_k / (armor_k + plating + LEVEL / 2)))
    xp = np.floor(hp / 4) + LEVEL
    kills = np.ceil(xp_scale * LEVEL**xp_power / xp)
    gold = np.minimum(np.floor(gold_rate * hp / 10 + 0.5), 900)
    misses = [
        above(2, hits.min()),
        above(hits.max(), 14),
        above(6, hits[:, -1].min()),
        above(550, hp[:, -1].min()),
        above(kills.max(), 150),
        above(3, kills[:, 0].min()) + above(kills[:, 0].max(), 7),
        above(28, kills[:, -1].min()),
        above(4, gold.min() + 1),
        np.minimum(above(gold, 129), above(13, hits)).max(),
        above(gold, 4 * xp).max(),
    ]
    return float(np.log1p(misses).sum())


def stop_if_solved(intermediate_result: OptimizeResult) -> None:
    if intermediate_result.fun == 0:
        raise StopIteration


def main(seed: int) -> None:
    columns = np.loadtxt("monsters.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    arguments = (columns[:, :1], columns[:, 1:])
    # Polishing would only go on after the first solution.
    found = differential_evolution(
        miss, BOUNDS, arguments, callback=stop_if_solved, polish=False, rng=seed
    )
    print(found.x, found.nfev)
    sys.exit(0 if found.fun == 0 else 1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
