"""Making text from a skill or an agent safe to show."""

from __future__ import annotations

from skill_eval.core.secret_shapes import mask_secrets

# Joiners and the emoji selector are part of ordinary writing.
_KEPT = frozenset("\t\u200c\u200d")


def printable(text: str) -> str:
    """One line with secrets masked, and control and invisible characters spelled out."""
    return defuse(_spell_out(mask_secrets(text)))


def printable_lines(text: str) -> str:
    """As `printable`, keeping the line breaks."""
    lines = mask_secrets(text).replace("\r\n", "\n").split("\n")
    return "\n".join(defuse(_spell_out(line)) for line in lines)


def shorten(text: str, width: int) -> str:
    """Masks first, since half a secret would no longer be recognised."""
    text = mask_secrets(text)
    return text if len(text) <= width else text[: width - 3] + "..."


def _spell_out(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() or char in _KEPT else ascii(char)[1:-1] for char in line)


def defuse(line: str) -> str:
    """CI runners obey `::name::` at the start of a log line, and `##[name]` anywhere in it."""
    if line.lstrip().startswith("::"):
        line = line.replace("::", ":\\:", 1)
    return line.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
