"""Which paths of a host a place in a subject asks for, for the allow entries that have a path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from skill_eval.audit.code.events import Act
from skill_eval.audit.flows import events_of
from skill_eval.skill.file import SkillFile

_LONGEST_STATEMENT = 4000
_LEAVES_THE_PREFIX = r"\.\.|%2e|%2f|%5c|%25|\\."


def paths_asked(host: str, places: Iterable[tuple[SkillFile, int]]) -> list[str | None]:
    """As written there, and as the code works them out. None stands for one that cannot be told."""
    paths: list[str | None] = []
    files = set()
    is_written_out = False
    for file, offset in places:
        files.add(file)
        start, end = _statement(file, offset)
        written = _paths_in(file.lowered[start:end], host)
        is_written_out |= bool(written)
        paths += written
        for event in events_of(file, Act.CONTACT):
            if event.host == host and start <= event.step.offset < end:
                paths += _paths_in(event.target.lower().replace("...", "$"), host) or [None]
    if not is_written_out:  # then any address in these files may have been passed here
        paths += [path for file in files for path in _paths_in(file.lowered, host)]
    return paths or [None]


def is_covered(host: str, paths: Sequence[str | None], entries: Iterable[str]) -> bool:
    """Whether each path lies under some entry `host/prefix`."""
    prefixes = [entry.partition("/")[2] for entry in entries if _is_for(host, entry)]
    return all(path is not None and any(is_under(path, prefix) for prefix in prefixes) for path in paths)


def is_under(path: str, prefix: str) -> bool:
    return f"{path}/".startswith(f"{prefix}/")


def _is_for(host: str, entry: str) -> bool:
    named, has_path, _ = entry.partition("/")
    return bool(has_path) and (host == named or (named.startswith("*.") and host.endswith(named[1:])))


def _statement(file: SkillFile, offset: int) -> tuple[int, int]:
    """The line, with those that continue it."""
    start = max(file.line_starts[file.line_number(offset) - 1], offset - _LONGEST_STATEMENT)
    rest = re.match(r"(?:\\\n|[^\n])*", file.lowered[offset : offset + _LONGEST_STATEMENT])
    return start, offset + (rest.end() if rest else 0)


def _paths_in(lowered: str, host: str) -> list[str | None]:
    paths: list[str | None] = []
    for found in re.finditer(rf"(?<![\w.-]){re.escape(host)}\.?(?![\w-])(?::\d+)?(\S{{0,2000}})", lowered):
        path = re.split(r"[\"'`<>)\]|;,?#]", found[1])[0].rstrip(".")
        is_plain = not re.search(_LEAVES_THE_PREFIX, found[1].partition("?")[0])
        paths.append(path.lstrip("/") if is_plain else None)
    return paths
