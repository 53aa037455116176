"""Which words of a command line are files that it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.skill.languages import is_script_name

INTERPRETER = (
    r"(?:ba|z|da|k|fi)?sh|python[\d.]*|py|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|powershell|source|\."
    r"|osascript|uv|java"
)
_WRAPPERS = (
    "env",
    "exec",
    "sudo",
    "nohup",
    "time",
    "timeout",
    "command",
    "npx",
    "then",
    "do",
    "else",
    "if",
    "!",
)
_INLINE_CODE = ("-c", "-lc", "-ec", "-command")


def words_of_command(command: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each word that could be a path, and whether it is run rather than handed to a program."""
    expects = "program"
    for word in _shell_words(command):
        value = word.partition("=")[2] if re.match(r"[\w-]+=", word) else word
        name = word.rpartition("/")[2].lower().removesuffix(".exe")
        if re.fullmatch(r"[;&|(){}\n]+", word):
            expects = "program"
        elif re.fullmatch(r"[<>&]+", word):
            expects = "script" if expects == "script" and word == "<" else "argument"
        elif expects == "code" and depth < 3:
            yield from words_of_command(word, depth + 1)
            expects = "argument"
        elif value != word or word.startswith("-"):
            if expects == "script" and word.lower() in _INLINE_CODE:
                expects = "code"
            elif word in ("-m", "-e", "--eval", "-p"):
                expects = "argument"
            elif "/" in value:
                yield from ((part, False) for part in value.split() if "/" in part)
        elif expects == "program" and (name in _WRAPPERS or name.isdigit()):
            continue
        elif expects != "argument" and re.fullmatch(INTERPRETER, name):
            yield word, False
            expects = "script"
        elif expects == "script" and not ("/" in word or is_script_name(word)):
            yield word, False  # a subcommand, as in `uv run`, or the value of an option
        else:
            yield word, expects != "argument" and ("/" in word or is_script_name(word))
            expects = "argument"


def _shell_words(command: str) -> Iterator[str]:
    command = re.sub(r"\$\(git rev-parse --show-toplevel[^()]{0,80}\)|\$\(pwd\)", "$PWD", command)
    word = r"""(?:\$\{[^\s"']{0,200}\}|[^\s;&|()<>"']|"[^"]*"?|'[^']*'?)+"""
    for token in re.findall(rf"[;&|()\n]+|[<>]+&?|{word}", command.replace("\\\n", " ")):
        yield re.sub(r""""([^"]*)"?|'([^']*)'?""", lambda part: part[1] or part[2] or "", token)
