"""What a `.skilleval.yaml` file says, and finding the one that applies."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skill_eval.schemas import FindingKind, Severity

if TYPE_CHECKING:
    from skill_eval.audit.limits import Limit
    from skill_eval.audit.mirror import Mirror

CONFIG_NAMES = (".skilleval.yaml", ".skilleval.yml")
_LEVELS_SEARCHED = 20


class CustomRule(NamedTuple):
    code: str
    regex: re.Pattern[str]
    severity: Severity
    message: str
    file_pattern: str
    kind: FindingKind = FindingKind.RISK


class Suppression(NamedTuple):
    code: str
    path: str
    contains: str
    reason: str
    expires: str = ""  # the last day on which it applies, as YYYY-MM-DD

    @property
    def has_expired(self) -> bool:
        import time

        return bool(self.expires) and self.expires < time.strftime("%Y-%m-%d", time.gmtime())


class Config(NamedTuple):
    path: Path | None = None
    ignore: frozenset[str] = frozenset()
    safe_domains: frozenset[str] = frozenset()
    severity_overrides: Mapping[str, Severity] = {}
    min_score: int = 0
    custom_rules: tuple[CustomRule, ...] = ()
    suppress: tuple[Suppression, ...] = ()
    inline_suppressions: bool | None = None
    strict: bool = False
    capabilities: Mapping[str, Limit] = {}
    require_pinned: str = ""  # the file and line that require it
    exclude: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # itself, and all that it extends


def config_path(skill_dir: Path, mirror: Mirror | None = None) -> Path | None:
    """The nearest one. A subject's own must not be a link out of it."""
    for folder in [skill_dir, *skill_dir.parents][:_LEVELS_SEARCHED]:
        stored = mirror.copy_of(folder) if mirror else folder
        for name in CONFIG_NAMES:
            if not os.path.lexists(f"{stored}/{name}"):  # a Path is slow to make
                continue
            path = stored / name
            if folder == skill_dir:
                if path.is_file() and path.resolve().is_relative_to(stored.resolve()):
                    return folder / name
            elif path.is_file() or not path.exists():  # a broken link is an error, and not a lack of policy
                return folder / name
    return None


def load_config(path: Path, mirror: Mirror | None = None) -> Config:
    from skill_eval.audit.config_reader import read_config

    return read_config(path, mirror)
