"""Hiding the secrets of a configuration, which are known by their place and may have no telling shape."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from skill_eval.audit.rule import Match
from skill_eval.skill.configs import walk
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.runs import loads_code

_HOLDS_VALUES = frozenset(
    ("env", "environment", "headers", "http_headers", "oauth", "auth", "set", "options")
)
_SECRET_NAME = r"(?i)key|token|secret|pass|pwd|auth|cred|cookie|session|bearer|dsn|signature|(?<![a-z])pat\b"
_IN_A_COMMAND = (
    r"(?i)(?:--?[\w-]{0,40}(?:key|token|secret|passw(?:or)?d|pass|auth|pat)[ =]|bearer |basic "
    r"|(?:key|token|secret|passw(?:or)?d|pass|auth|authorization|cookie|_pwd|_pat|cred(?:ential)?s?)"
    r"(?:=|: ?)(?:bearer |basic |token )?|(?<!\S)(?:-u|--user) [\"']?[\w.@-]{1,80}:)"
    r"[\"']?([^\s\"'&;|]{4,})"
)
_IN_A_URL = r"://[^\s/@:]{0,200}:([^\s/@]{3,})@|://([^\s/@:]{8,})@|[?&][\w.-]{1,60}=([^\s&\"'#]{8,})"
_PIECE = r"[^\s\"'`=:;&|@/?#\\,()<>{}\[\]]{3,}"


class Redactor:
    """Secrets are hidden piece by piece, so that the time does not grow with how many there are."""

    def __init__(self, skill: Skill) -> None:
        is_users_own = skill.subject == "settings"
        self._files = skill.configurations
        self._paths = {file.path for file in self._files}
        self._pieces = {
            piece.lower()
            for file in self._files
            for secret in _secrets(file, is_users_own)
            for spelling in (secret, json.dumps(secret)[1:-1])
            for piece in re.findall(_PIECE, spelling)
            if piece.lower() not in ("bearer", "basic", "token", "true", "false") and piece[0] != "$"
        }
        self._twins: dict[SkillFile, SkillFile] = {}

    def text(self, text: str, keep_length: bool = False) -> str:
        def hidden(piece: re.Match[str]) -> str:
            word = piece[0].lower()
            if word not in self._pieces and word.rstrip(".") not in self._pieces:
                return piece[0]
            return "*" * (len(word) if keep_length else 4)

        return re.sub(_PIECE, hidden, text) if self._pieces else text

    def match(self, match: Match) -> Match:
        if not self._pieces:
            return match
        return match._replace(
            file=self.twin(match.file) if isinstance(match.file, SkillFile) else self.text(match.file),
            detail=self.text(match.detail),
            subject=self.text(match.subject),
            trace=tuple(
                step._replace(file=self.twin(step.file), note=self.text(step.note)) for step in match.trace
            ),
        )

    def twin(self, file: SkillFile) -> SkillFile:
        """The same file, offsets and all, to quote from."""
        if file.path not in self._paths:
            return file
        if file not in self._twins:
            origin = file.origin and file.origin._replace(file=self.twin(file.origin.file))
            is_decoded = file.origin and file.origin.how.startswith("decoded") and self._starts_secret(file)
            text = "*" * len(file.text) if is_decoded else self.text(file.text, keep_length=True)
            self._twins[file] = SkillFile(file.path, text, file.language, origin)
        return self._twins[file]

    def _starts_secret(self, file: SkillFile) -> bool:
        return file.origin is not None and self.twin(file.origin.file).text.startswith(
            "*", file.origin.offset
        )


def _secrets(file: SkillFile, is_users_own: bool) -> Iterator[str]:
    for keys, value in walk(file.config.value):
        if isinstance(value, list):
            words = [word for word in value if isinstance(word, str)]
            for flag, word in pairwise(words):
                if flag.startswith("-") and re.search(_SECRET_NAME, flag) and _is_literal(word):
                    yield word
                elif flag in ("-u", "--user"):
                    yield from filter(_is_literal, word.split(":")[1:])
        if not (keys and isinstance(value, str | int)):
            continue
        text, name = str(value), keys[-1]
        yield from filter(_is_literal, re.findall(_IN_A_COMMAND, text))
        if name == "apiKeyHelper":
            yield from filter(_is_literal, re.findall(r"^(?:echo|printf) [\"']?([^\s\"']{4,})[\"']?$", text))
        if "://" in text:
            yield from ("".join(groups) for groups in re.findall(_IN_A_URL, text))
        if is_users_own and (name == "args" or "://" in text):
            yield from filter(_looks_random, re.findall(_PIECE, text))
        if (
            not _is_literal(text)
            or loads_code(name, text)
            or name.lower().endswith(("helper", "command", "refresh", "export"))
        ):
            continue
        is_held = not _HOLDS_VALUES.isdisjoint(keys[:-1]) and name != "args"
        if (
            re.search(_SECRET_NAME, name)
            and (is_held or (" " not in text and "author" not in name and name != "keywords"))
        ) or (is_held and is_users_own and "://" not in text and len(text) >= 6):
            yield text


def _is_literal(value: str) -> bool:
    """Not a variable, an option or a path, which a reviewer needs to see."""
    return (
        re.match(r"\$[{(A-Z]|\{(?:env|file):|--?[a-z]+(?:-[a-z]+)*$|(?:~|\.{1,2})/|/[a-z]+/", value) is None
    )


def _looks_random(word: str) -> bool:
    return len(word) >= 16 and "." not in word and sum(map(str.isdigit, word)) >= 3
