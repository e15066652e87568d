"""Holds `export --formulas` to `eval`, on random games with random outfits."""

import json
import os
import random
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from asking import LEVELMOD, compare, export, play_snippet
from languages import HERE, LANGUAGES, CSharp, run

GAMES, HEROES, EFFECTS, SETS_OF_EFFECTS = 4, 25, 30, 112
LEVELS = 8
PROJECT = HERE.parent.parent

FORMS = [
    *["(A + B)", "(A - B)", "(A * B)", "(A / B)", "min(A, B)", "max(A, B)", "-(A)", "abs(A)"],
    *["floor(A)", "ceil(A)", "round(A)", "round(A, 2)", "trunc(A / 3)", "(A % 7)"],
    *["if(A < B, A, 2)", "if(A >= 3 and B != 0, 1.5, B)", "sqrt(abs(A))", "log10(abs(A) + 1)"],
    *["1.07 ^ min(A, 20)", "clamp(A, 1, 50)", "smooth(A)", "steps(A)", "cubic(A)", "round_(A)"],
    *["table(A, B)", "tier(A)", "A * random(0.5, 2.5)", "exp(min(A, 3))"],
]
CHANGES = [
    'statics: {"S": N}',
    'statics: {"S": "N * level"}',
    'statics: {"c": "a / N"}',
    'multipliers: {"S": "+N%"}',
    'multipliers: {"a": 1.N, "b": "1 + vigor / 100"}',
    'final_multipliers: {"S": 0.N}',
    'modifiers: [(each: "2..", compound: true, multipliers: {"S": 1.0N})]',
    'modifiers: [(at: "4..", statics: {"S": -N}), (each: "3..", statics: {"S": "level / N"})]',
    'inputs: {"vigor": N}',
    'texts: {"element": "ice", "arm": "club"}',
    'statics: {"cut": N, "bite": 0.N}',
    'statics: {"S": "pierce"}',
]
WORLD = """
inputs: {"k": 2.5},
curves: {
    "smooth": (points: [(0, 1), (4, 9.5), (10, 12), (50, -3)]),
    "steps": (points: [(0, 1), (4, 9.5), (10, 12)], interpolation: Step),
    "cubic": (points: [(0, 1), (4, 9), (10, 12), (30, 13)], interpolation: Cubic, bound: Extrapolate),
    "round_": (points: [(0, 1), (4, 9.5), (10, 12)], bound: Wrap),
},
grids: {
    "table": (columns: [0, 5, 20], rows: [(1, [1, 2, 4]), (9, [3, 7, 8.5])]),
    "versus": (columns: ["fire", "ice"], rows: [("fire", [0.5, 2]), ("ice", [1.5, 1])]),
},
lookups: {"tier": [(0, 1), (5, 2), (12, 4)]},
"""
OTHERS = """
"claw": (levels: "1", texts: {"element": "fire"}, inputs: {"edge": 4}, stats: {"cut": "edge * k"}),
"club": (levels: "1..8", texts: {"element": "ice"}, inputs: {"edge": 9}, stats: {"cut": "edge + level"}),
"beast": (template: true, levels: "1..8", stats: {"bite": "size * level"}),
"rat": (extends: "beast", inputs: {"size": 1}),
"boar": (extends: "beast", inputs: {"size": 2.5}),
"troll": (extends: "beast", levels: "5..8", inputs: {"size": 7}),
"""
FOREIGN = ["arm.cut", "arm.edge", "versus(element, arm.element)", "of('rat', bite, 9 - level)"]
FOREIGN += [f"{kind}_of('beast', bite)" for kind in ["min", "max", "mean", "median", "sum"]]


def formula(dice, names, depth=2):
    if depth == 0:
        return dice.choice([*names, *names, str(dice.randrange(1, 400) / 20)])
    parts = {name: formula(dice, names, dice.randrange(depth)) for name in "AB"}
    return re.sub("[AB]", lambda found: parts[found.group()], dice.choice(FORMS))


def template(dice):
    names = ["level", "vigor", "luck", "k"]
    stats = {}
    for stat in "abcde":
        options = dice.choice(["", "", "round: Floor", "round: Nearest", "decimals: 1", "min: 2"])
        base = f"{formula(dice, names)} + {dice.choice(names + FOREIGN)}"
        stats[stat] = f'(base: "{base}", {options})'
        names.append(stat)
    stats["f"] = '"previous(f, 3) * 1.1 + sum_before(a) / 10"'
    stats["g"] = f'(base: "of(\'hero0\', a, 1) + vigor", levels: "2..{LEVELS}")'
    stats["h"] = f"{list(range(3, 3 + LEVELS))}"
    growth = '(each: "2..", multipliers: {"a": "+7%"}), (at: "5..", statics: {"b": 0.1})'
    return f"""(template: true, levels: "1..{LEVELS}", modifiers: [{growth}],
        inputs: {{"vigor": 3, "luck": "level / 4"}}, texts: {{"element": "fire", "arm": "claw"}},
        stats: {{{", ".join(f'"{name}": {rule}' for name, rule in stats.items())}}})"""


def random_game(dice):
    entities = [f'"kind{kind}": {template(dice)}' for kind in range(3)]
    for hero in range(HEROES):
        inputs = f'"vigor": {dice.randrange(1, 30)}' + ', "pierce": 2' * (hero % 2)
        arm = dice.choice(["claw", "club"])
        own = f'inputs: {{{inputs}}}, texts: {{"arm": "{arm}"}}'
        entities.append(f'"hero{hero}": (extends: "kind{hero % 3}", {own})')
    effects = []
    for effect in range(EFFECTS):
        change = CHANGES[effect % len(CHANGES)].replace("S", dice.choice("abcdefh"))
        kind = dice.choice(["", "", 'exclusive: "aura", ', "once: true, ", 'to: ["kind1"], '])
        if "pierce" in change:
            kind = 'to: ["hero1", "hero2", "hero3"], '
        effects.append(f'"e{effect}": ({kind}{change.replace("N", str(dice.randrange(1, 60)))})')
    parts = f"entities: {{{OTHERS}{','.join(entities)}}}, effects: {{{','.join(effects)}}}"
    return f"(version: 1, {WORLD} {parts})"


def sound_game(dice):
    """A game that `export` takes, as it has no value that cannot be computed."""
    while True:
        Path("game.ron").write_text(random_game(dice))
        done = subprocess.run([LEVELMOD, "eval", "game.ron"], capture_output=True, check=False)
        if done.returncode == 0:
            return
        assert b"error[not-finite]" in done.stderr, done.stderr.decode()


def outfits(seed):
    """A question for each hero, all in one set of effects, with `eval`'s answers."""
    dice = random.Random(seed)
    effects = tuple(f"e{dice.randrange(EFFECTS)}" for _ in range(dice.randrange(7)))
    flags, inputs = [f"--with={effect}" for effect in effects], {}
    # The others read `hero0`, so it is given inputs only when it is asked about alone.
    heroes = [0] if seed % 10 == 0 else range(HEROES)
    for hero in heroes:
        names = [name for name in ["vigor", "luck", "k"] if dice.random() < 0.3]
        names = names if hero > 0 or len(heroes) == 1 else []
        inputs[hero] = tuple((name, dice.randrange(-8, 120) / 4) for name in names)
        flags += [f"--set=hero{hero}.{name}={value}" for name, value in inputs[hero]]
    command = [LEVELMOD, "eval", "game.ron", "--entity", "hero*", "--format", "json", *flags]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    values = {}
    for entity in report["entities"]:
        for row in entity["levels"]:
            values |= {(entity["name"], s, row["level"]): v for s, v in row["stats"].items()}
    asked = []
    for hero in heroes:
        for _ in range(2):
            cell = (f"hero{hero}", dice.choice("abcdefgh"), dice.randrange(LEVELS + 2))
            asked.append(("compute", *cell, values.get(cell), effects, inputs[hero]))
    return asked


def random_games():
    count = 0
    for game in range(GAMES):
        sound_game(random.Random(game))
        seeds = range(1000 * game, 1000 * game + SETS_OF_EFFECTS)
        with ThreadPoolExecutor(2) as pool:
            asked = [question for some in pool.map(outfits, seeds) for question in some]
        assert sum(question[4] is not None for question in asked) > len(asked) / 2
        count += len(asked) // 2
        unknown = [(("nothing",), ()), ((), (("nothing", 1),)), ((), (("size", 1),))]
        asked += [("compute", "hero1", "h", 1, None, *rest) for rest in unknown]
        compare(f"random game {game}", ["game.ron", "--formulas", "--seed", "0"], asked)
    assert count >= 10_000, count


def own_vectors():
    game = [PROJECT / "rules/game/emberfall.ron", "--seed", "7"]
    vectors = json.loads(run(LEVELMOD, "export", *game, "--to", "test-vectors"))["vectors"]
    assert sum(bool(it["effects"] and it["inputs"]) for it in vectors) > 20
    asked = [
        ("compute", it["entity"], it["stat"], it["level"], it["value"])
        + (it["effects"], it["inputs"].items())
        for it in vectors
    ]
    compare("the example's test vectors", [*game, "--formulas"], asked)


def awkward_names():
    game = [HERE / "awkward.ron"]
    report = json.loads(run(LEVELMOD, "eval", *game, "--format", "json"))
    asked = [
        ("compute", entity["name"], stat, row["level"], value)
        for entity in report["entities"]
        for row in entity["levels"]
        for stat, value in row["stats"].items()
    ]
    compare("awkward names", [*game, "--formulas"], asked)


def corners():
    """Fractional and endless levels, heirs that are read, and inputs that a formula cannot take."""
    Path("corners.ron").write_text("""(version: 1,
        curves: {"c": (points: [(0, 0), (10, 5)])},
        entities: {
            "wisp": (levels: "1..9", fractional: true, stats: {"x": "c(level) + y", "y": [1, 2, 3, 4, 5, 6, 7, 8, 9]}),
            "king": (levels: "1..", inputs: {"n": 1, "cap": 50},
                stats: {"x": "clamp(n * level, 2, cap)", "y": "sum_before(level)", "z": "of('heir', x)"}),
            "heir": (extends: "king", inputs: {"cap": 9}),
            "die": (levels: "1..9", stats: {"x": 0}),
        },
        effects: {"luck": (to: ["die"], statics: {"x": "1 + 0 * random(1, 2)"})})""")
    asked = [
        ("compute", "wisp", "x", 2.5, 1.25 + 2),
        ("compute", "wisp", "x", 9.5, None),
        ("compute", "king", "y", 1000, 999 * 1000 / 2),
        ("compute", "king", "z", 2, 6, (), [("n", 3)]),
        ("compute", "king", "z", 20, 9, (), [("cap", 3)]),
        ("compute", "king", "x", 2, None, (), [("cap", 1)]),
        ("compute", "die", "x", 1, 1, ["luck"]),
        ("compute", "die", "x", 1, None, ["luck", "luck"]),
    ]
    compare("corners", ["corners.ron", "--levels", "1..9", "--formulas"], asked)


def large_game():
    stats = '"hp": "size * level", "attack": "size + level"'
    entities = [f'"m": (template: true, levels: "1..10", stats: {{{stats}}})']
    entities += [f'"m{n}": (extends: "m", inputs: {{"size": {n}}})' for n in range(2000)]
    changes = ['statics: {"hp": N}', 'multipliers: {"hp": "+N%"}', 'statics: {"attack": "N * level"}']
    effects = [f'"e{n}": ({changes[n % 3].replace("N", str(n))})' for n in range(500)]
    parts = f"entities: {{{','.join(entities)}}}, effects: {{{','.join(effects)}}}"
    Path("large.ron").write_text(f"(version: 1, {parts})")
    worn = ("e498", "e100", "e497")
    asked = [("compute", "m1999", "hp", 10, 1999 * 10 * 2 + 498, worn)]
    asked += [("compute", "m7", "attack", 2, 5 + 2 + 497 * 2, worn, [("size", 5)])]
    compare("2,000 entities and 500 effects", ["large.ron", "--formulas"], asked)


def play_the_manual():
    page = (PROJECT / "docs/export.md").read_text().split("## Equipping a sword")[1]
    game = [PROJECT / "rules/game/emberfall.ron", "--seed", "7", "--formulas"]
    for language in LANGUAGES:
        export(game, language)
        play_snippet(language, page)
    snippet = """using System; using static Balance;

        var knight = new Outfit(Entity.Knight);
        Func<double> look = () => {
            knight.PutOn(Effect.IronSword);
            knight.Set(InputName.Vigor, 20);
            double blows = Compute(knight, StatName.BlowsToKill, 20).Value;
            knight.TakeOff(Effect.IronSword);
            return blows;
        };
        look();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int count = 0; count < 1000; count++) look();
        Console.WriteLine(GC.GetAllocatedBytesForCurrentThread() - before);
    """
    assert CSharp().play(snippet) == "0\n"
    print("the manual's snippets run, and the typed C# form allocates nothing")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    own_vectors()
    awkward_names()
    corners()
    random_games()
    play_the_manual()
    large_game()
