"""The one error that a user can mend: a bad argument, a bad task or a missing tool."""

from __future__ import annotations

from collections.abc import Collection


class SetupError(ValueError):
    """Says what is wrong, where, and how to go on."""


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    choice = str(value).strip().lower()
    if choice not in choices:
        raise SetupError(f"Unknown {name} {value!r}. Choose one of: {', '.join(choices)}.")
    return choice
