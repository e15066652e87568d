"""The best 20 builds of the benchmark's hero, by NumPy over all of them."""

import csv
import sys

import numpy as np

# Attack, critical chance and speed, with nothing on.
BARE = (100.0, 0.05, 1.0)
BEST = 20


def main(output: str) -> None:
    slots: dict[str, list[list[str]]] = {}
    with open("gear.csv", newline="") as file:
        for row in list(csv.reader(file))[1:]:
            slots.setdefault(row[1], []).append(row)

    totals = [np.array(bare) for bare in BARE]
    for items in slots.values():
        gains = np.array([item[2:] for item in items], dtype=np.float64).T
        totals = [np.add.outer(total, gain) for total, gain in zip(totals, gains, strict=True)]
    attack, crit, speed = totals
    dps = attack * (1 + crit) * speed

    flat = dps.ravel()
    bar = np.partition(flat, -BEST)[-BEST]
    candidates = np.flatnonzero(flat >= bar)
    best = candidates[np.argsort(-flat[candidates], kind="stable")][:BEST]

    with open(output, "w") as file:
        for choices in zip(*np.unravel_index(best, dps.shape), strict=True):
            names = [items[n][0] for items, n in zip(slots.values(), choices, strict=True)]
            print("/".join(["build", "hero", *names]), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
