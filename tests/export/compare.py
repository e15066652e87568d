"""Loads each export in its own language, and holds it to `eval`, `find` and the manual."""

import json
import os
import re
import tempfile
from pathlib import Path

from asking import LEVELMOD, compare, export, play_snippet
from languages import HERE, LANGUAGES, CSharp, Lua, run

PROJECT = HERE.parent.parent
EXAMPLE = [PROJECT / "rules/game/emberfall.ron", "--seed", "7"]


def columns(game):
    """What `eval` gives, as {(entity, stat): {level: value}}."""
    found = {}
    for entity in json.loads(run(LEVELMOD, "eval", *game, "--format", "json"))["entities"]:
        for row in entity["levels"]:
            for stat, value in row["stats"].items():
                found.setdefault((entity["name"], stat), {})[row["level"]] = value
    return found


def questions(game):
    """Each question with its answer: every cell, and the cells around them that do not exist."""
    asked = []
    for (entity, stat), column in columns(game).items():
        for level in {*column, min(column) - 1, max(column) + 1, min(column) + 0.25}:
            asked.append(("value", entity, stat, level, column.get(level)))
        values = {level: value for level, value in column.items() if value is not None}
        for value in {*values.values(), -2 * max(map(abs, values.values())) - 1}:
            reached = [level for level in values if float(values[level]) <= float(value)]
            asked.append(("level_for", entity, stat, value, max(reached, default=None)))
    for kind in ["value", "level_for"]:
        for name in ["nobody", "toString", "hasOwnProperty"]:
            asked += [(kind, name, stat, 1, None), (kind, entity, name, 1, None)]
    return asked


def found_levels():
    """Questions whose answers come from `find`."""
    asked = []
    for xp in [-1, 0, 5074, 5075, 10**9]:
        select = ["--entity", "knight", "--stat", "xp", "--value", str(xp), "--format", "json"]
        level = json.loads(run(LEVELMOD, "find", *EXAMPLE, *select))["level"]
        asked.append(("level_for", "knight", "xp", xp, level))
    return asked


def large_game():
    """2,000 entities, 12 stats and 100 levels, with few values alike."""
    formulas = [f"(size * 1201 + {n}) * 101 + level{' / 8' * (n % 2)}" for n in range(12)]
    stats = ", ".join(f'"s{n}": "{formula}"' for n, formula in enumerate(formulas))
    rank = '(at: "10..", name: "veteran", statics: {"s0": 1})'
    lines = [f'"m": (template: true, levels: "1..100", stats: {{{stats}}}, modifiers: [{rank}])']
    for n in range(2000):
        lines.append(f'"m{n}": (extends: "m", tags: ["t{n % 9}"], inputs: {{"size": {n}}})')
    Path("large.ron").write_text(f"(version: 1, entities: {{{','.join(lines)}}})")
    return ["large.ron"]


def long_game():
    """One entity with more numbers than a function of Lua can have."""
    stats = ", ".join(f'"s{n}": "3 * level + {n}.5"' for n in range(3))
    entity = f'"hero": (levels: "0..99999", stats: {{{stats}}})'
    Path("long.ron").write_text(f"(version: 1, entities: {{{entity}}})")
    return ["long.ron"]


def play_the_manual():
    page = (PROJECT / "docs/export.md").read_text()
    for language in LANGUAGES:
        export(EXAMPLE, language)
        snippet = play_snippet(language, page)
        if isinstance(language, Lua):
            continue
        for name in ["knight", "hp"]:
            misspelt = re.sub(f'([."]{name})', r"\1x", snippet, count=1, flags=re.IGNORECASE)
            try:
                language.play(misspelt)
            except RuntimeError as error:
                assert re.search("error (CS|TS)|Invalid get index", str(error)), error
            else:
                raise AssertionError(f"{language.name} takes a misspelt `{name}`")
    print("the manual's snippets run, and fail when misspelt")


def count_allocations():
    csharp = """using System; using static Balance;

        Func<double> look = () => Value(Entity.Knight, Stat.Hp, 20).Value
            + LevelFor(Entity.Knight, Stat.Xp, 900).Value + RankAt(Entity.Knight, 20).First
            + Value(Entity.Wolf, Input.Bulk).Value + (HasTag(Entity.Wolf, Tag.Forest) ? 1 : 0);
        look();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int count = 0; count < 1000; count++) look();
        Console.WriteLine(GC.GetAllocatedBytesForCurrentThread() - before);
    """
    lua = """
        local Balance = require("Balance")
        local function look()
          return Balance.value("knight", "hp", 20) + Balance.level_for("knight", "xp", 900)
        end
        collectgarbage("stop")
        look()
        local before = collectgarbage("count")
        for _ = 1, 1000 do look() end
        print(string.format("%d", (collectgarbage("count") - before) * 1024))
    """
    for language, snippet in [(CSharp(), csharp), (Lua("lua5.4"), lua)]:
        export(EXAMPLE, language)
        assert language.play(snippet) == "0\n", language.name
    print("a look-up allocates nothing in C# and in Lua")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    compare("the example game", EXAMPLE, questions(EXAMPLE) + found_levels())
    awkward = [HERE / "awkward.ron"]
    compare("awkward names", awkward, questions(awkward))
    play_the_manual()
    count_allocations()
    long = long_game()
    compare("100,000 levels", long, [("value", "hero", "s2", 99999, 3 * 99999 + 2.5)])
    large = large_game()
    compare("2,000 entities", large, questions([*large, "--entity", "m*99", "--entity", "m0"]))
