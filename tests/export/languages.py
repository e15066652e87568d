"""How each language compiles and runs a program beside an export, in the working folder."""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    # Godot reports a broken script, and ends as if all were well.
    if done.returncode != 0 or "SCRIPT ERROR" in done.stderr:
        raise RuntimeError(f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


class Lua:
    target, extension, fence = "lua", "lua", "lua"

    def __init__(self, name):
        self.name = name

    def ask(self):
        return run(self.name, HERE / "ask.lua")

    def play(self, snippet):
        Path("play.lua").write_text(snippet)
        return run(self.name, "play.lua")


class TypeScript:
    name, target, extension, fence = "tsc", "typescript", "ts", "ts"

    def compile(self, file):
        Path("package.json").write_text('{"type": "module"}')
        strictness = ["--strict", "--noUncheckedIndexedAccess", "--noUnusedLocals"]
        strictness += ["--isolatedDeclarations", "--declaration", "--erasableSyntaxOnly"]
        run(os.environ["TSC"], *strictness, "--target", "es2015", "--module", "nodenext", file)

    def ask(self):
        self.compile("Balance.ts")
        return run("node", HERE / "ask.mjs")

    def play(self, snippet):
        Path("play.ts").write_text(snippet)
        self.compile("play.ts")
        return run("node", "play.js")


class CSharp:
    name, target, extension, fence = "mcs", "csharp", "cs", "csharp"

    def start(self, file):
        strictness = ["-langversion:7", "-warn:4", "-warnaserror", "-doc:main.xml"]
        if "class Outfit" in Path("Balance.cs").read_text():
            strictness.append("-define:FORMULAS")
        run("mcs", *strictness, "-out:main.exe", file, "Balance.cs")
        return run("mono", "main.exe")

    def ask(self):
        return self.start(HERE / "Ask.cs")

    def play(self, snippet):
        usings, body = snippet.split("\n\n", 1)
        Path("Play.cs").write_text(f"{usings} class Play {{ static void Main() {{\n{body}}} }}")
        return self.start("Play.cs")


class GDScript:
    name, target, extension, fence = "godot", "gdscript", "gd", "gdscript"

    def start(self, file):
        Path("project.godot").touch()
        output = run("godot3-server", "--path", ".", "-s", file)
        return output.split("\n", 1)[1].lstrip()

    def ask(self):
        shutil.copy(HERE / "ask.gd", ".")
        return self.start("ask.gd")

    def play(self, snippet):
        start = "func _init():\n\tquit()\n\t_ready()"
        Path("play.gd").write_text(f"extends SceneTree\n{snippet}\n{start}\n")
        return self.start("play.gd")


LUAS = [Lua(name) for name in ["lua5.1", "lua5.2", "lua5.3", "lua5.4", "luajit"]]
LANGUAGES = [*LUAS, TypeScript(), CSharp(), GDScript()]
