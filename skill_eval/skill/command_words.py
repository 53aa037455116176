"""Which words of a command line are files that it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from skill_eval.skill.languages import is_script_name

# A "program" or a "script" must be there. A "guess" is run if it is there. What is "shown" is printed,
# and so reaches the model. "data" is only handed over.
Use = Literal["program", "script", "guess", "shown", "data"]

INTERPRETER = (
    r"(?:ba|z|da|k|fi)?sh|python[\d.]*|py|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|powershell|source|\."
    r"|osascript|uv|java"
)
_WRAPPERS = ("env", "exec", "sudo", "nohup", "time", "timeout", "command", "then", "do", "else", "if", "!")
_INLINE_CODE = ("-c", "-lc", "-ec", "-command")
_PRINTERS = ("cat", "head", "tail", "type", "get-content")
_FED_TO_A_SHELL = r"\| *(?:ba|z|da)?sh *(?:$|[;&)])"
_RECIPES = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
    **dict.fromkeys(("uv", "poetry"), "pyproject.toml"),
}


def words_of_command(command: str, depth: int = 0) -> Iterator[tuple[str, Use]]:
    expects = "program"
    recipes = []  # looked for last, once the command has named the folder that it works in
    is_fed = re.search(_FED_TO_A_SHELL, command) is not None
    for word in _with_variables(_shell_words(command)):
        for inner in re.findall(r"\$\(([^()]+)\)", word) if depth < 3 else ():
            yield from words_of_command(inner, depth + 1)
        value = word.partition("=")[2] if re.match(r"[\w-]+=", word) else word
        name = word.rpartition("/")[2].lower().removesuffix(".exe")
        if expects == "program" and name in _RECIPES:
            recipes.append(_RECIPES[name])
        if re.fullmatch(r"[;&|(){}\n]+", word):
            expects = "program"
        elif re.fullmatch(r"[<>&]+", word):
            expects = "script" if expects == "script" and word == "<" else "argument"
        elif expects == "code" and depth < 3:
            yield from words_of_command(word, depth + 1)
            expects = "argument"
        elif expects == "folder" or word.startswith(("--directory=", "--project=")):
            yield value, "guess"
            expects = "script"
        elif expects == "module":
            module = word.replace(".", "/")
            for ending in (".py", "/__init__.py", "/__main__.py"):
                yield from ((f"{folder}{module}{ending}", "guess") for folder in ("", "src/"))
            expects = "argument"
        elif value != word or word.startswith("-"):
            if expects == "script":
                expects = _after_option(word)
            yield from ((part, "data") for part in value.split() if "/" in part)
        elif "://" in word and not word.startswith("file://"):
            expects = "argument"
        elif expects == "program" and (name in _WRAPPERS or name.isdigit()):
            continue
        elif expects == "program" and name in _PRINTERS:
            expects = "printed"
        elif expects == "printed":
            yield word, "script" if is_fed and not word.isdigit() else "shown"
        elif expects != "argument" and re.fullmatch(INTERPRETER, name):
            yield word, "guess" if "/" in word else "data"
            expects = "script"
        elif expects == "argument":
            yield word, "guess" if is_script_name(word) else "data"
        elif expects == "script" and re.search(r"[;(]|\n", word):
            expects = "argument"  # code on the command line, as after `node -e`
        elif is_script_name(word) or (expects == "script" and re.match(r"[$%~.]*/|[$%][^/]*/", word)):
            yield word, "script"
            expects = "argument"
        elif expects == "script":
            yield word, "guess"  # or a subcommand, as in `uv run`, or the value of an option
        else:
            yield word, "program" if "/" in word else "data"
            expects = "argument"
    yield from ((recipe, "guess") for recipe in recipes)


def _after_option(option: str) -> str:
    """What an interpreter takes next."""
    if option.lower() in _INLINE_CODE:
        return "code"
    return {"-m": "module", "--eval": "argument", "--directory": "folder", "--project": "folder"}.get(
        option, "script"
    )


def _with_variables(words: Iterator[str]) -> Iterator[str]:
    """After `ROOT=/some/folder`, a word that starts with `$ROOT` starts with that folder."""
    values: dict[str, str] = {}
    for written in words:
        used = re.match(r"(\w+=)?\$(?:\{(\w+)\}|(\w+))", written)
        value = values.get(used[2] or used[3]) if used else None
        word = (used[1] or "") + value + written[used.end() :] if used and value else written
        if assigned := re.fullmatch(r"(\w+)=([^(`]{1,1000})", word):
            values.setdefault(assigned[1], assigned[2])
        yield word


def _shell_words(command: str) -> Iterator[str]:
    command = re.sub(r"\$\(git rev-parse --show-toplevel[^()]{0,80}\)|\$\(pwd\)", "$PWD", command)
    word = r"""(?:\$\{[^\s"']{0,200}\}|[^\s;&|()<>"']|"[^"]*"?|'[^']*'?)+"""
    for token in re.findall(rf"[;&|()\n]+|[<>]+&?|{word}", command.replace("\\\n", " ")):
        unquoted = re.sub(r""""([^"]*)"?|'([^']*)'?""", lambda part: part[1] or part[2] or "", token)
        yield unquoted.replace("\\", "/") if re.match(r"[%.$][^ ]*\\\w", unquoted) else unquoted
