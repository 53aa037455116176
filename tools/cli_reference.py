"""The command line's reference page. It is not argparse's own help, which differs between Pythons."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from skill_eval.cli import build_parser

_INTRODUCTION = """\
# Command line

Generated from the commands' own definitions. `skill-eval COMMAND --help` prints the same for the installed
version. These flags go before the command:"""
_ESCAPES = str.maketrans({char: f"\\{char}" for char in "|<*"})


def cli_reference() -> str:
    parser = build_parser()
    return "\n".join([_INTRODUCTION, *_table(parser), *_commands(parser)])


def _commands(parser: argparse.ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                operands = [_spelling(each) for each in command._actions if not each.option_strings]
                yield from ("", f"## `{' '.join([command.prog, *operands])}`", "", command.description or "")
                yield from _table(command)
                yield from _commands(command)


def _table(parser: argparse.ArgumentParser) -> list[str]:
    unlisted = (argparse._HelpAction, argparse._SubParsersAction)
    rows = [
        f"| `{_spelling(action)}` | {_meaning(action).translate(_ESCAPES)} |"
        for action in parser._actions
        if not isinstance(action, unlisted) and action.help != argparse.SUPPRESS
    ]
    return ["", "| Argument | Meaning |", "|---|---|", *rows] if rows else []


def _spelling(action: argparse.Action) -> str:
    forms: dict[object, str] = {0: "", "?": "[{}]", "*": "[{}...]", "+": "{}..."}
    value = forms.get(action.nargs, "{}").format(action.metavar or action.dest.upper())
    return f"{', '.join(action.option_strings)} {value}".strip()


def _meaning(action: argparse.Action) -> str:
    parts = [(action.help or "") % vars(action)]
    if action.choices:
        parts.append(f"one of {', '.join(map(str, action.choices))}")
    return "; ".join(filter(None, parts))
