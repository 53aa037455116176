"""Which words of a command line are files that it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from skill_eval.skill.languages import is_script_name

# A "program" or a "script" must be there. A "guess" is run if it is there, and "data" is only handed over.
Use = Literal["program", "script", "guess", "data"]

INTERPRETER = (
    r"(?:ba|z|da|k|fi)?sh|python[\d.]*|py|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|powershell|source|\."
    r"|osascript|uv|java"
)
_WRAPPERS = ("env", "exec", "sudo", "nohup", "time", "timeout", "command", "then", "do", "else", "if", "!")
_INLINE_CODE = ("-c", "-lc", "-ec", "-command")
_RECIPES = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
}


def words_of_command(command: str, depth: int = 0) -> Iterator[tuple[str, Use]]:
    expects = "program"
    recipes = []  # looked for last, once the command has named the folder that it works in
    for word in _shell_words(command):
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
        elif expects == "folder":
            yield word, "data"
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


def _shell_words(command: str) -> Iterator[str]:
    command = re.sub(r"\$\(git rev-parse --show-toplevel[^()]{0,80}\)|\$\(pwd\)", "$PWD", command)
    word = r"""(?:\$\{[^\s"']{0,200}\}|[^\s;&|()<>"']|"[^"]*"?|'[^']*'?)+"""
    for token in re.findall(rf"[;&|()\n]+|[<>]+&?|{word}", command.replace("\\\n", " ")):
        unquoted = re.sub(r""""([^"]*)"?|'([^']*)'?""", lambda part: part[1] or part[2] or "", token)
        yield unquoted.replace("\\", "/") if re.match(r"[%.$][^ ]*\\\w", unquoted) else unquoted
