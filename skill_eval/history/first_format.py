"""Comparing with a snapshot of the replaced tool, which has other titles, no hashes and no rule set.

Its findings quote the line or the URL that they are about, and that is what a title stands for here.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

from skill_eval.audit.engine import read_folder
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.history.matching import Site, Sorted, pair_off, partition
from skill_eval.schemas import Severity
from skill_eval.skill.fingerprint import stored_name

_QUOTED_CHARS = 100
_URL_START = r"https?://(?:[\w.-]*\w)?"
_ITS_CODES = r"STR-0(?:0\d|1\d|20)|SEC-00\d|PERM-00[1-5]"
_ITS_FILES = r"SKILL\.md|README\.md|(?:scripts|agents)/(?:.*/)?[^./][^/]*"
_ITS_SUFFIXES = r"|\.(?:md|py|sh|js|ts|json|ya?ml|toml|txt|bash|zsh|env|cfg|ini|conf)"


class _Lines:
    """The skill's lines as they are now, cut as the replaced tool quoted them."""

    def __init__(self, skill_dir: Path, include_all: bool) -> None:
        files = read_folder(skill_dir, include_all).files
        self._lines = {
            stored_name(file.path): [line.strip()[:_QUOTED_CHARS].strip() for line in file.text.split("\n")]
            for file in files
        }
        self._present = {path: set(lines) for path, lines in self._lines.items()}
        self._urls = {stored_name(file.path): set(re.findall(_URL_START, file.text)) for file in files}

    def at(self, site: Site) -> str | None:
        lines, number = self._lines.get(site.path), site.location.line_number
        return lines[number - 1] if lines and number and number <= len(lines) else None

    def still_hold(self, old: Site) -> bool:
        """Whether what an old finding was about is still there, though it is no finding of ours."""
        code, detail = old.finding.code, old.finding.detail
        if code == "SEC-002":
            url = re.match(_URL_START, detail.removeprefix("URL: "))
            return url is not None and url[0] in self._urls.get(old.path, ())
        if code == "STR-011":
            return re.search(r"'[>|][+-]?'", detail) is not None  # it misread a block of YAML
        if code == "STR-017":
            return not self._lines.get(old.path, ["#!"])[0].startswith("#!")
        return _quote(old) in self._present.get(old.path, ())


def sort_against_first_format(
    old: list[Site],
    current: list[Site],
    suppressed: list[Site],
    skill_dir: Path,
    include_all: bool,
    is_unchanged: Callable[[Site], bool],
) -> Sorted:
    lines = _Lines(skill_dir, include_all)
    gone, new = _pair(old, current, lines)
    gone, _ = _pair(gone, suppressed, lines)
    fresh = set(map(id, new))
    codes_by_line: dict[tuple[str, str | None], set[str]] = {}
    for site in filter(_quote, old):
        codes_by_line.setdefault((site.path, _quote(site)), set()).add(site.finding.code)

    def is_newly_detected(site: Site) -> bool:
        quoted_under = codes_by_line.get((site.path, lines.at(site)))
        if is_unchanged(site) or (quoted_under and site.finding.code not in quoted_under):
            return True
        # Nothing says whether the file changed, so a critical finding gets no benefit of the doubt.
        return site.finding.severity != Severity.CRITICAL and not _could_have_found(site)

    newly_detected, new = partition(new, is_newly_detected)
    still_there, resolved = partition(gone, lambda site: lines.still_hold(site) or is_unchanged(site))
    kept = [site for site in current if id(site) not in fresh]
    return Sorted(kept, new, _masked(resolved), newly_detected, _masked(still_there), suppressed)


def _pair(old: list[Site], current: list[Site], lines: _Lines) -> tuple[list[Site], list[Site]]:
    """Both tools may report one line several times, so whole lines are paired, and all of a host at once."""
    hosts = {(site.path, _host(site)) for site in old if _host(site)}
    quoted = {(site.finding.code, site.path, _quote(site), site.location.line_number) for site in old}
    spare = Counter(entry[:3] for entry in quoted if entry[2])
    paired_lines: set[Hashable] = set()
    seen: set[Hashable] = set()
    unpaired = []
    for site in current:
        code, path = site.finding.code, site.path
        key, place = (code, path, lines.at(site)), (code, path, site.location.line_number)
        named = {(path, name) for name in _host_names(site.finding.title) or _host_names(site.content)}
        if code == "SEC-002" and named & hosts:
            seen |= named
        elif place not in paired_lines and spare[key]:
            spare[key] -= 1
            paired_lines.add(place)
            seen.add(key)
        elif place not in paired_lines:
            unpaired.append(site)
    left = [
        site
        for site in old
        if (site.path, _host(site)) not in seen and (site.finding.code, site.path, _quote(site)) not in seen
    ]
    quoting, bare = partition(left, lambda site: bool(_quote(site) or _host(site)))
    bare, unpaired = pair_off(bare, unpaired, lambda site: (site.finding.code, site.path, site.finding.title))
    bare, unpaired = pair_off(bare, unpaired, lambda site: (site.finding.code, site.path))
    return quoting + bare, unpaired


def _quote(old: Site) -> str | None:
    _, _, line = old.finding.detail.partition(". Line: ")
    return line[:_QUOTED_CHARS].strip() or None


def _host(old: Site) -> str | None:
    found = re.match(r"External URL: ([\w.-]+)", old.finding.title)
    return found[1].lower().rstrip(".") if found else None


def _host_names(text: str) -> set[str]:
    return {word.strip(".") for word in re.findall(r"[\w.-]+", text.lower()) if "." in word.strip(".")}


def _could_have_found(site: Site) -> bool:
    suffix = Path(site.path).suffix.lower()
    return bool(
        re.fullmatch(_ITS_CODES, site.finding.code)
        and re.fullmatch(_ITS_FILES, site.path or "SKILL.md")
        and re.fullmatch(_ITS_SUFFIXES, suffix)
    )


def _masked(old: list[Site]) -> list[Site]:
    """It stored secrets as they were, and one that it cut short would no longer be recognised."""
    shown = []
    for site in old:
        finding = site.finding
        detail = finding.detail.partition(" Line: ")[0] if finding.code == "SEC-001" else finding.detail
        masked = replace(finding, title=mask_secrets(finding.title), detail=mask_secrets(detail))
        shown.append(site._replace(finding=masked))
    return shown
