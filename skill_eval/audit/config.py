"""The `.skilleval.yaml` file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from skill_eval.audit.hosts import normalise_host
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill import limits
from skill_eval.skill.contents import encoding_problem
from skill_eval.skill.manifest import decode
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document, KeyPath

CONFIG_NAMES = (".skilleval.yaml", ".skilleval.yml")
_LEVELS_SEARCHED = 20
_EXAMPLES = {
    "ignore": "ignore: [STR-016, SEC-002]",
    "safe_domains": "safe_domains: [api.vendor.example]",
    "severity_overrides": "severity_overrides: {SEC-002: INFO}",
    "min_score": "min_score: 80",
    "custom_rules": "custom_rules: [{code: TEAM-001, pattern: 'TODO', severity: INFO}]",
    "suppress": "suppress: [{code: SEC-003, path: scripts/build.py, reason: The command is a constant.}]",
    "inline_suppressions": "inline_suppressions: true",
    "strict": "strict: true",
}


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


def find_config(skill_dir: Path) -> Config:
    for folder in [skill_dir, *skill_dir.parents][:_LEVELS_SEARCHED]:
        for path in (folder / name for name in CONFIG_NAMES):
            if path.is_file() and (folder != skill_dir or path.resolve().is_relative_to(folder.resolve())):
                return load_config(path)
    return Config()


def load_config(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            data = file.read(4 * limits.YAML_CHARS + 4)
        if problem := encoding_problem(data):
            raise SkillEvalError(f"{path} is not UTF-8 text: {problem}.", "Save it as UTF-8.")
        text = decode(data)
        document = Document(re.sub(r"\A((?:[ \t]*(?:#.*)?\n)*)---[ \t]*(?=\n)", r"\1", text))
    except OSError as error:
        raise SkillEvalError(
            f"{path} cannot be read: {error.strerror}.", "Check the config's path."
        ) from error
    except YamlError as error:
        raise SkillEvalError(f"{path}, line {error.line}: {error}.", error.fix) from error
    return _Reader(path, document).config()


class _Reader:
    """Every slip is an error: a policy that is half applied would pass what it was meant to stop."""

    def __init__(self, path: Path, document: Document) -> None:
        self.path = path
        self.document = document

    def error(self, at: KeyPath, problem: str) -> SkillEvalError:
        example = _EXAMPLES.get(_key(at[1]) if len(at) > 1 else "", "audit: {min_score: 80}")
        return SkillEvalError(
            f"{self.path}, line {self.document.line_of(*at)}: {problem}.", f"Example: {example}"
        )

    def mapping(self, at: KeyPath, value: Any, known: tuple[str, ...]) -> dict[str, tuple[KeyPath, Any]]:
        if not isinstance(value, dict | None):
            raise self.error(at, f"keys and values were expected ({', '.join(known)})")
        entries = {}
        for key, item in (value or {}).items():
            if _key(key) not in known:
                raise self.error((*at, key), f'"{key}" is not a key here; the keys are {", ".join(known)}')
            if _key(key) in entries:
                raise self.error((*at, key), f'"{key}" is given twice')
            if item is not None:
                entries[_key(key)] = (*at, key), item
        return entries

    def text(self, at: KeyPath, value: Any) -> str:
        if not isinstance(value, str):
            raise self.error(at, f'"{at[-1]}" must be text')
        return value

    def names(self, at: KeyPath, value: Any) -> list[str]:
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str | None) for item in items):
            raise self.error(at, f'"{at[-1]}" must be a list of names')
        return [name for item in items for name in (item or "").replace(",", " ").split()]

    def severity(self, at: KeyPath, value: Any) -> Severity:
        name = self.text(at, value).strip().upper()
        if name not in Severity.__members__:
            raise self.error(at, f'"{value}" is not CRITICAL, WARNING or INFO')
        return Severity[name]

    def kind(self, at: KeyPath, value: str) -> FindingKind:
        name = value.strip().upper() or "RISK"
        if name not in FindingKind.__members__:
            raise self.error(at, f'"{value}" is not harm, risk or defect')
        return FindingKind[name]

    def records(
        self, at: KeyPath, value: Any, required: str, optional: str
    ) -> list[dict[str, tuple[KeyPath, str]]]:
        if not isinstance(value, list):
            raise self.error(at, f'"{at[-1]}" must be a list')
        records = []
        for index, item in enumerate(value):
            fields = self.mapping((*at, index), item, (*required.split(), *optional.split()))
            record = {key: (place, self.text(place, text)) for key, (place, text) in fields.items()}
            for key in required.split():
                if not record.get(key, ((), ""))[1].strip():
                    raise self.error((*at, index), f'"{key}" is missing')
            records.append(dict.fromkeys(optional.split(), ((*at, index), "")) | record)
        return records

    def custom_rule(self, record: dict[str, tuple[KeyPath, str]]) -> CustomRule:
        try:
            regex = re.compile(record["pattern"][1])
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            raise self.error(
                record["pattern"][0], f"the pattern is not a regular expression ({error})"
            ) from error
        return CustomRule(
            record["code"][1].strip(),
            regex,
            self.severity(*record["severity"]) if record["severity"][1] else Severity.WARNING,
            record["message"][1].strip(),
            record["file_pattern"][1].strip().removeprefix("**/") or "*",
            self.kind(*record["kind"]),
        )

    def setting(self, key: str, at: KeyPath, value: Any) -> Any:
        if key == "ignore":
            return frozenset(code.upper() for code in self.names(at, value))
        if key == "safe_domains":
            return frozenset(map(normalise_host, self.names(at, value)))
        if key == "severity_overrides":
            if not isinstance(value, dict):
                raise self.error(at, f'"{key}" must map codes to severities')
            return {code.upper(): self.severity((*at, code), name) for code, name in value.items()}
        if key == "custom_rules":
            records = self.records(at, value, "code pattern", "severity message file_pattern kind")
            return tuple(map(self.custom_rule, records))
        if key == "suppress":
            return tuple(
                Suppression(*(record[field][1].strip() for field in Suppression._fields))
                for record in self.records(at, value, "code path reason", "contains")
            )
        word = self.text(at, value).strip().lower()
        if key == "min_score":
            if not re.fullmatch(r"(?:100|[0-9]{1,2})(?:\.0+)?", word):
                raise self.error(at, f'"{key}" must be a whole number from 0 to 100, got "{value}"')
            return int(float(word))
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self.error(at, f'"{key}" must be true or false, got "{value}"')
        return word in ("true", "yes", "on")

    def config(self) -> Config:
        top = self.document.value
        if isinstance(top, dict):
            # Other sections were allowed by the replaced tool; only a misplaced setting is a slip.
            for key in top:
                if _key(key) in _EXAMPLES:
                    raise self.error((key,), f'"{key}" belongs under "audit:"')
                if _key(key) != "audit" and isinstance(top[key], dict) and _EXAMPLES.keys() & top[key]:
                    raise self.error((key,), f'"{key}" holds audit settings; name it "audit"')
            top = {key: value for key, value in top.items() if _key(key) == "audit"}
        at, section = self.mapping((), top, ("audit",)).get("audit", ((), None))
        settings = self.mapping(at, section, tuple(_EXAMPLES))
        return Config(self.path, **{key: self.setting(key, *entry) for key, entry in settings.items()})


def _key(name: str | int) -> str:
    return str(name).strip().lower().replace("-", "_")
