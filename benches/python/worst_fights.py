"""The worst 20 fights of the benchmark's game, as a designer who knows NumPy would find them."""

import csv
import sys

import numpy as np
from numpy.typing import NDArray

ARMOR_K = 100
WORST = 20


def sheet(path: str) -> tuple[list[str], NDArray[np.float64]]:
    """The names of the rows, and the other columns, each as a column vector."""
    with open(path, newline="") as file:
        rows = list(csv.reader(file))[1:]
    numbers = np.array([row[1:] for row in rows], dtype=np.float64)
    return [row[0] for row in rows], numbers.T[:, :, None]


def main(output: str) -> None:
    classes, (might,) = sheet("classes.csv")
    weapons, (power,) = sheet("weapons.csv")
    monsters, (base_hp, growth, plating) = sheet("monsters.csv")
    level = np.arange(1.0, 101.0)

    attack = (might + 2 * level)[:, None, None, :] + power[None, :, None, :]
    hp = base_hp * growth ** (level - 1)
    armor = plating + level / 2
    hits = np.ceil(hp / (attack * ARMOR_K / (ARMOR_K + armor)))

    flat = hits.ravel()
    bar = np.partition(flat, -WORST)[-WORST]
    candidates = np.flatnonzero(flat >= bar)
    worst = candidates[np.argsort(-flat[candidates], kind="stable")][:WORST]

    with open(output, "w") as file:
        print("entity,level,name,hero,gear,foe,hits", file=file)
        for hero, gear, foe, row in zip(*np.unravel_index(worst, hits.shape), strict=True):
            members = [classes[hero], weapons[gear], monsters[foe]]
            cells = ["/".join(["fight", *members]), f"{level[row]:.0f}", "", *members]
            print(*cells, f"{hits[hero, gear, foe, row]:.0f}", sep=",", file=file)


if __name__ == "__main__":
    main(sys.argv[1])
