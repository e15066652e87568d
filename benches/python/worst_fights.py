"""The worst 20 fights of the benchmark's game, as a designer who knows NumPy would find them."""

import csv
import sys

import numpy as np
from numpy.typing import NDArray

ARMOR_K = 100
WORST = 20


def rows_of(path: str) -> list[list[str]]:
    with open(path, newline="") as file:
        return list(csv.reader(file))


def sheet(path: str, columns: int) -> tuple[list[str], NDArray[np.float64]]:
    """The names of the rows, and so many further columns, each as a column vector."""
    rows = rows_of(path)[1:]
    numbers = np.array([row[1 : columns + 1] for row in rows], dtype=np.float64)
    return [row[0] for row in rows], numbers.T[:, :, None]


def factors(path: str) -> NDArray[np.float64]:
    """The grid's cell for each weapon and each monster, by the words in their last columns."""
    header, *_ = rows_of(path)
    names, cells = sheet(path, len(header) - 1)
    edges = [names.index(row[-1]) for row in rows_of("weapons.csv")[1:]]
    elements = [header.index(row[-1]) - 1 for row in rows_of("monsters.csv")[1:]]
    return cells[:, :, 0].T[np.ix_(edges, elements)]


def main(output: str, grid: str | None = None) -> None:
    classes, (might,) = sheet("classes.csv", 1)
    weapons, (power,) = sheet("weapons.csv", 1)
    monsters, (base_hp, growth, plating) = sheet("monsters.csv", 3)
    level = np.arange(1.0, 101.0)

    attack = (might + 2 * level)[:, None, None, :] + power[None, :, None, :]
    if grid:
        attack = attack * factors(grid)[None, :, :, None]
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
    main(*sys.argv[1:])
