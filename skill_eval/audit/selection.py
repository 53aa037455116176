"""What the configs of a run say before any audit: which subjects are left out, and what looks like a slip."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from skill_eval.audit.config import Config, load_config
from skill_eval.audit.policy import AuditOptions, config_path_for
from skill_eval.audit.rules import all_rules
from skill_eval.errors import SkillEvalError
from skill_eval.skill.target import Target


class Configs:
    """Reads each file once."""

    def __init__(self, options: AuditOptions) -> None:
        self._options = options
        self._read: dict[Path, Config] = {}

    def of(self, target: Target) -> Config:
        """Empty if it is broken, which the subject's own audit reports."""
        path = config_path_for(target, self._options)
        if path and path not in self._read:
            try:
                self._read[path] = load_config(path, self._options.mirror)
            except SkillEvalError:
                self._read[path] = Config(path)
        return self._read[path] if path else Config()

    def excludes(self, target: Target) -> bool:
        """Never a subject that was asked for by its own name, or that an agent here loads."""
        config = self.of(target)
        if not (config.path and config.exclude) or target.given in (None, target.folder) or target.loaded_by:
            return False
        roots = [config.path.parent]
        if self._options.config and target.given:  # which may lie anywhere
            roots = [target.given, Path.cwd()]
        paths = [
            target.folder.relative_to(root).parts for root in roots if target.folder.is_relative_to(root)
        ]
        return any(_is_within(parts, glob) for parts in paths for glob in config.exclude)

    def warnings(self) -> Iterator[str]:
        """About the flags, and the configs that were read so far."""
        configs = self._read.values()
        custom = {rule.code.upper() for config in configs for rule in config.custom_rules}
        yield from _unknown("--ignore", self._options.ignore, custom)
        for config in configs:
            codes = [*config.ignore, *config.severity_overrides, *(entry.code for entry in config.suppress)]
            yield from _unknown(str(config.path), codes, custom)
            for entry in config.suppress:
                if entry.has_expired:
                    what = f"the suppression of {entry.code} in {entry.path}"
                    yield f"{config.path}: {what} ended on {entry.expires}."


def _is_within(parts: tuple[str, ...], glob: str) -> bool:
    """As in a .gitignore, a glob with no slash matches at any depth, and a folder stands for all in it."""
    glob = re.sub(r"(?:/\*\*)?/?$", "", glob)
    anywhere = glob.startswith("**/") or "/" not in glob
    pattern = re.sub(r"^(?:\*\*|\.)?/", "", glob)
    spellings = {pattern, pattern.replace("/**/", "/")}
    return any(
        fnmatchcase("/".join(parts[start:end]), spelling)
        for start in range(len(parts) if anywhere else 1)
        for end in range(start + 1, len(parts) + 1)
        for spelling in spellings
    )


def _unknown(where: str, codes: Iterable[str], custom: set[str]) -> Iterator[str]:
    for code in sorted({code.strip().upper() for code in codes} - custom):
        if code not in all_rules():
            nearest = _nearest(code, [*all_rules(), *custom])
            yield f"{where}: there is no rule {code}. The nearest is {nearest}."


def _nearest(code: str, known: list[str]) -> str:
    from difflib import get_close_matches

    parts = re.fullmatch(r"([A-Z]+)[\W_]?0*(\d{1,3})", code)
    padded = f"{parts[1]}-{parts[2]:0>3}" if parts else code
    return get_close_matches(padded, known, n=1, cutoff=0)[0]
