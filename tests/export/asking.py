"""Exports a game, asks each language questions, and compares the answers."""

import math
import os
import re
import struct
import sys
from pathlib import Path
from typing import NamedTuple

from languages import LANGUAGES, GDScript, run

LEVELMOD = Path(sys.argv[1]).resolve()


class Question(NamedTuple):
    kind: str
    entity: str
    stat: str
    number: float
    answer: float | None
    effects: tuple = ()
    inputs: tuple = ()

    def text(self):
        lists = [self.effects, [part for pair in self.inputs for part in pair]]
        lists = ["".join(f"{item}\x1d" for item in items) for items in lists]
        return "\x1f".join([*map(str, self[:4]), *lists]) + "\x1e"


def export(game, language):
    file = f"Balance.{language.extension}"
    run(LEVELMOD, "export", *game, "--to", language.target, "-o", file)


def read_number(text):
    if text.startswith("x"):
        return struct.unpack("<d", bytes.fromhex(text[1:]))[0]
    return None if text == "none" else float(text)


def is_equal(language, answer, question):
    expected = question.answer
    if answer is None or expected is None:
        return answer is expected
    # What is whole, or rounded to a few decimals, is exact.
    if question.kind == "compute" and (round(expected, 4) != expected or abs(expected) > 1e11):
        return math.isclose(answer, expected, rel_tol=1e-12)
    # Godot's own reading of a literal can be off in the last bit, outside these sizes.
    if isinstance(language, GDScript) and not 1e-7 < abs(expected) < 1e22:
        return math.isclose(answer, expected, rel_tol=4e-16)
    return answer == float(expected)


def compare(title, game, asked, languages=LANGUAGES):
    asked = [Question(*question) for question in asked]
    Path("questions").write_bytes("".join(question.text() for question in asked).encode())
    exported = set()
    for language in languages:
        if language.target not in exported:
            exported.add(language.target)
            export(game, language)
        answers = re.findall(r"^= (.*)$", language.ask(), re.MULTILINE)
        for question, answer in zip(asked, map(read_number, answers), strict=True):
            assert is_equal(language, answer, question), (title, language.name, question, answer)
        print(f"{title}: {len(asked)} answers agree in {language.name}", flush=True)
    # Godot 4 is not at hand, but this parser has its grammar.
    if len(Path("Balance.gd").read_bytes()) < 1_000_000:
        run(os.environ["GDPARSE"], "Balance.gd")


def play_snippet(language, page):
    """Each line of the page's snippet that prints has what it prints in a comment."""
    snippet = re.search(f"```{language.fence}\n(.*?)```", page, re.DOTALL).group(1)
    expected = re.findall(r"\);? +(?:--|//|#) (.*)", snippet)
    printed = language.play(snippet).splitlines()
    assert expected and printed == expected, (language.name, printed, expected)
    return snippet
