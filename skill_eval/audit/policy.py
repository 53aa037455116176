"""What the reviewer's flags, the config and inline comments excuse. Whatever they excuse stays listed."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skill_eval.audit.config import Config, config_path, load_config
from skill_eval.audit.findings import Hit, outermost
from skill_eval.audit.hosts import is_within, normalise_entry
from skill_eval.core.patterns import words_of
from skill_eval.skill.file import SkillFile
from skill_eval.skill.target import Target

if TYPE_CHECKING:
    from skill_eval.audit.mirror import Mirror

_INLINE = (
    r"skill-eval: ?ignore ([a-z]{1,20}-\d{1,9}(?:, ?[a-z]{1,20}-\d{1,9}){0,9}) {1,9}(?:--|-"
    r"|\u2014) ?([\w`\"'(].{0,300})"
)
_CREDENTIALS = r"\b(?:environment|env|printenv|credentials|keychain|(?:ssh|private) keys?)\b"


class AuditOptions(NamedTuple):
    ignore: frozenset[str] = frozenset()
    allowlist: frozenset[str] = frozenset()
    include_all: bool = False
    config: Path | None = None
    no_config: bool = False
    min_score: int | None = None
    strict: bool = False
    mirror: Mirror | None = None  # configs are read as they were at its revision
    with_versions: bool = False


class Excuse(NamedTuple):
    by: str
    reason: str
    inline: bool = False


def config_path_for(target: Target, options: AuditOptions) -> Path | None:
    if options.config or options.no_config or target.stranger or target.loaded_by:
        return options.config
    mirror = options.mirror
    return config_path(mirror.original_of(target.folder) if mirror else target.folder, mirror)


class Policy:
    def __init__(self, target: Target, options: AuditOptions) -> None:
        skill_dir, stranger = target.folder, target.stranger or bool(target.loaded_by)
        trusts_skill = not (stranger or options.no_config or options.config)
        path = config_path_for(target, options)
        self.config = load_config(path, options.mirror) if path else Config()
        self.strict = options.strict or self.config.strict
        self._skill_dir = skill_dir
        self._ignore = {code.strip().upper() for code in options.ignore}
        self._allowlist = set(map(normalise_entry, options.allowlist))
        own_folders = [folder for folder in (skill_dir, target.plugin_root) if folder]
        if options.mirror:
            own_folders = list(map(options.mirror.original_of, own_folders))
        self._is_own_config = (
            trusts_skill and self.config.path is not None and self.config.path.parent in own_folders
        )
        chosen = self.config.inline_suppressions
        self._reads_inline = not stranger and (trusts_skill if chosen is None else chosen)
        self._comments: dict[SkillFile, dict[tuple[int, str], Excuse]] = {}
        owner = "settings'" if target.subject == "settings" else f"{target.subject}'s"
        self.config_name = f"the {owner} own {self.config.path.name}" if self.config.path else ""
        if not self._is_own_config:
            self.config_name = str(self.config.path)

    def excuse(self, hit: Hit) -> Excuse | None:
        code, host = hit.rule.code.upper(), hit.match.host
        if code in self._ignore:
            return Excuse("--ignore", f"{code} is ignored")
        if _is_trusted(hit, self._allowlist):
            return Excuse("--allowlist", f"{host} is allowed")
        if code in self.config.ignore:
            return Excuse(self.config_name, f"{code} is ignored")
        # A skill may vouch for the hosts that it calls, but only a reviewer for one whose code it runs.
        if (code == "SEC-002" or not self._is_own_config) and _is_trusted(hit, self.config.safe_domains):
            return Excuse(self.config_name, f"{host} is allowed")
        if isinstance(hit.match.file, str):
            return self._configured(code, hit.match.file, "")
        file, offset = outermost(hit.match.file, hit.match.offset)
        if offset is None:
            return self._configured(code, file.path, "")
        line = file.before(offset, 2000) + file.after(offset, 2000) if self.config.suppress else ""
        return self._configured(code, file.path, line) or self._inline(code, file, offset)

    def _configured(self, code: str, path: str, lowered_line: str) -> Excuse | None:
        for entry in self.config.suppress:
            pattern = entry.path.replace("\\", "/").removeprefix("./")
            in_file = fnmatchcase(path, pattern) or fnmatchcase(
                (self._skill_dir / path).as_posix(), f"*/{pattern}"
            )
            is_meant = entry.code.upper() == code and in_file and entry.contains.lower() in lowered_line
            if is_meant and not entry.has_expired:
                until = f" (until {entry.expires})" if entry.expires else ""
                return Excuse(self.config_name, entry.reason + until)
        return None

    def _inline(self, code: str, file: SkillFile, offset: int) -> Excuse | None:
        if not self._reads_inline or code.startswith("POL-"):  # a subject cannot waive the limits set for it
            return None
        if file not in self._comments:
            self._comments[file] = _inline_comments(file)
        return self._comments[file].get((file.line_number(offset), code))


def _is_trusted(hit: Hit, entries: Collection[str]) -> bool:
    """A host is trusted with requests and with its own key, and never with the user's other credentials."""
    match = hit.match
    if not (match.host and entries) or _sends_credentials(hit):
        return False
    if is_within(match.host, entries):
        return True
    # The probe sees a host, and not what is asked of it.
    if isinstance(match.file, str) or hit.rule.scope == "probe" or not any("/" in entry for entry in entries):
        return False
    from skill_eval.audit.addresses import is_covered, paths_asked

    places = [(match.file, match.offset or 0), *((step.file, step.offset) for step in match.trace)]
    return is_covered(match.host, paths_asked(match.host, places), entries)


def _sends_credentials(hit: Hit) -> bool:
    file, offset = hit.match.file, hit.match.offset or 0
    if hit.rule.code != "SEC-022" or isinstance(file, str):
        return hit.rule.code == "SEC-030"
    from skill_eval.audit.code.sensitive import stores_named

    order = f"{file.before(offset, 2000)}{file.after(offset, 2000)} {hit.match.detail.lower()}"
    return bool(stores_named(order, words_of(order)) or re.search(_CREDENTIALS, order))


def _inline_comments(file: SkillFile) -> dict[tuple[int, str], Excuse]:
    """A comment covers its own line, or the next one if it stands alone."""
    excuses: dict[tuple[int, str], Excuse] = {}
    if "skill-eval:" not in file.lowered:
        return excuses
    for comment in re.finditer(_INLINE, file.text, re.IGNORECASE):
        line = file.line_number(comment.start())
        reason = comment[2].partition("-->")[0].partition("*/")[0].strip()
        stands_alone = not re.search(r"\w", file.before(comment.start()))
        for code in comment[1].upper().split(","):
            excuses[line + stands_alone, code.strip()] = Excuse(f"{file.path}:{line}", reason, inline=True)
    return excuses
