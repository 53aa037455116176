"""One command, with what is known of its words."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from skill_eval.audit.code import effects
from skill_eval.audit.code.values import NOTHING, Value, either

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope


class CommandLine:
    def __init__(self, name: str, words: list[Value], scope: Scope, at: int) -> None:
        self.name = name
        self.arguments = words[1:]
        self.texts = [word.text for word in self.arguments]
        self.operands = [word for word in self.arguments if not word.text.startswith("-")]
        self.scope = scope
        self.at = at
        self.step = scope.step(at)
        self.world: effects.World = scope.analysis.world
        self.stdin = scope.analysis.stdin

    def has(self, *flags: str) -> bool:
        return any(text.lower() in flags for text in self.texts)

    def options(self, valued: str | None, long: Collection[str] = ()) -> list[tuple[str, Value]]:
        """Each flag with its value, and each operand with an empty flag.

        `valued` holds the one-letter flags that take a value. With None, any flag may, as in PowerShell.
        """
        found: list[tuple[str, Value]] = []
        waiting = ""
        for word in self.arguments:
            text = word.text
            is_flag = text.startswith("-") and len(text) > 1
            if waiting and not (valued is None and is_flag):
                found.append((waiting, word))
                waiting = ""
            elif not is_flag:
                found.append(("", word))
            elif valued is None:
                waiting = "" if text.lower() in _SWITCHES else text.lower()
            elif text.startswith("--"):
                flag, equals, value = text.partition("=")
                waiting = flag if flag in long and not equals else ""
                if not waiting:
                    found.append((flag, word.with_texts(value)))
            else:
                for index, letter in enumerate(text[1:20], 2):
                    if letter in valued:
                        if text[index:]:
                            found.append((f"-{letter}", word.with_texts(text[index:])))
                        else:
                            waiting = f"-{letter}"
                        break
                    found.append((f"-{letter}", NOTHING))
        return found

    def content(self, paths: Iterable[Value]) -> Value:
        """What the files hold, with what is piped in."""
        return either([self.stdin, *(self.world.read(path, self.step) for path in paths)])

    def decoded(self, value: Value, encoding: str) -> Value:
        return effects.decoded(value, encoding, self.step)


_SWITCHES = ("-usebasicparsing", "-useb", "-force", "-recurse", "-raw", "-append", "-nonewline", "-compress")
