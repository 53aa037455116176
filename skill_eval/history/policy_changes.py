"""How the policy that applies to a subject changed, and whether it now lets more through."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from skill_eval.audit.config import Config
from skill_eval.audit.rules import all_rules
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.history.results import PolicyChange
from skill_eval.schemas import POINTS, Severity

# By setting, then by entry. The value is empty for an entry that is only there or not.
PolicyRecord = dict[str, dict[str, str]]
_NEVER = "never"  # sorts after every date
_EXCUSES = ("ignore", "safe_domains", "exclude", "suppress")


def record_of(config: Config, folder: Path, is_named: bool = False) -> PolicyRecord:
    """Holds no absolute path and no line number. A file that `is_named` by --config has no distance."""
    suppress: dict[str, str] = {}
    for entry in config.suppress:
        name = f"{entry.code.upper()} in {entry.path}" + (f' at "{entry.contains}"' if entry.contains else "")
        suppress[name] = max(suppress.get(name, ""), entry.expires or _NEVER)
    record = {
        "file": {"": place_of(None if is_named else config.path, folder)},
        "ignore": dict.fromkeys(config.ignore, ""),
        "safe_domains": dict.fromkeys(config.safe_domains, ""),
        "exclude": dict.fromkeys(config.exclude, ""),
        "suppress": suppress,
        "severity_overrides": {code: severity.value for code, severity in config.severity_overrides.items()},
        "custom_rules": {
            f"{rule.code} /{rule.regex.pattern}/ in {rule.file_pattern}": rule.severity.value
            for rule in sorted(config.custom_rules, key=lambda rule: POINTS[rule.severity])
        },
        "min_score": {"": str(config.min_score)},
        "strict": {"": str(config.strict).lower()},
        "require_pinned": {"": str(bool(config.require_pinned)).lower()},
        "inline_suppressions": {"": _reads_inline(config, is_named)},
    }
    for kind, limit in config.capabilities.items():
        record[f"{kind}.deny"] = {entry: "" for entry, _ in limit.deny}
        if limit.allow is not None:
            record[f"{kind}.allow"] = dict.fromkeys(limit.allow, "")
    return {
        setting: {mask_secrets(name): entries[name] for name in sorted(entries)}
        for setting, entries in record.items()
    }


def place_of(config: Path | None, folder: Path) -> str:
    return Path(os.path.relpath(config, folder)).as_posix() if config else ""


def _reads_inline(config: Config, is_named: bool) -> str:
    return str(not is_named if config.inline_suppressions is None else config.inline_suppressions).lower()


def compare_policies(before: PolicyRecord, after: PolicyRecord) -> list[PolicyChange]:
    changes = [change for setting in {**before, **after} for change in _changes(setting, before, after)]
    return sorted(changes, key=lambda change: not change.weaker)


def _changes(setting: str, before: PolicyRecord, after: PolicyRecord) -> Iterator[PolicyChange]:
    old, new = before.get(setting, {}), after.get(setting, {})
    if setting.endswith(".allow") and (setting in before) != (setting in after):
        is_gone = setting in before
        yield PolicyChange(f"{setting}: the list was {'removed' if is_gone else 'added'}", is_gone)
        return
    lets_through = setting in _EXCUSES or setting.endswith(".allow")
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name), new.get(name)
        if was == now:
            continue
        if was is None or now is None:
            verb, value = ("added", now) if was is None else ("removed", was)
            shown = f" ({value})" if value and value != _NEVER else ""
            summary, weaker = f"{name}{shown} was {verb}", lets_through == (was is None)
        else:
            summary = f"{name} went from {was or 'none'} to {now or 'none'}".strip()
            weaker = _is_looser(setting, was, now)
        if setting == "severity_overrides":
            weaker = _lowers(name, was, now)
        yield PolicyChange(f"{setting}: {summary}", weaker)


def _is_looser(setting: str, was: str, now: str) -> bool:
    if setting == "file":  # a nearer config takes the place of the whole of the farther one
        return bool(was and now) and now.count("../") < was.count("../")
    if setting == "custom_rules":
        return _points(now) < _points(was)
    if setting == "suppress":
        return now > was
    if setting == "min_score":
        return was.isdecimal() and int(now) < int(was)
    return now == ("true" if setting == "inline_suppressions" else "false")


def _lowers(code: str, was: str | None, now: str | None) -> bool:
    """With no override, a rule's findings range from a note to its own severity."""
    highest = all_rules()[code].severity.value if code in all_rules() else Severity.CRITICAL.value
    return _points(now or Severity.INFO.value) < _points(was or highest)


def _points(severity: str) -> int:
    return POINTS[Severity.__members__.get(severity, Severity.CRITICAL)]
