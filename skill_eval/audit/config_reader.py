"""Reading a `.skilleval.yaml` file, and those that it extends."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skill_eval.audit.config import Config, CustomRule, Suppression
from skill_eval.audit.hosts import normalise_entry
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import CAPABILITY_KINDS, FindingKind, Severity
from skill_eval.skill import limits
from skill_eval.skill.contents import encoding_problem
from skill_eval.skill.manifest import decode
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document, KeyPath

if TYPE_CHECKING:
    from skill_eval.audit.limits import Limit
    from skill_eval.audit.mirror import Mirror

_MOST_FILES = 20
_EXAMPLES = {
    "ignore": "ignore: [STR-016, SEC-002]",
    "safe_domains": "safe_domains: [api.vendor.example]",
    "severity_overrides": "severity_overrides: {SEC-002: INFO}",
    "min_score": "min_score: 80",
    "custom_rules": "custom_rules: [{code: TEAM-001, pattern: 'TODO', severity: INFO}]",
    "suppress": "suppress: [{code: SEC-003, path: scripts/build.py, reason: The command is a constant.}]",
    "inline_suppressions": "inline_suppressions: true",
    "strict": "strict: true",
    "capabilities": "capabilities: {hosts: {allow: [api.github.com]}, programs: {deny: [sudo]}}",
    "require_pinned": "require_pinned: true",
    "exclude": "exclude: [tests/fixtures]",
    "extends": "extends: ../company.yaml",
}
_ONLY_OURS = _EXAMPLES.keys() - {"exclude", "extends", "capabilities"}  # which any section might have


def read_config(path: Path, mirror: Mirror | None = None) -> Config:
    files: list[Path] = []

    def settings_of(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
        files.append(Path(os.path.abspath(path)))  # noqa: PTH100  # a mirror must not follow links
        chain = (*extended_by, files[-1])
        reader = _Reader(path, _document(path, mirror))
        own, merged = reader.settings(), dict[str, Any]()
        for at, base in own.pop("extends", ()):
            if base in chain or len(files) >= _MOST_FILES:
                raise reader.error(at, f"the files extend each other in a circle, or are over {_MOST_FILES}")
            if not (mirror.copy_of(base) if mirror else base).is_file():
                raise reader.error(at, f"there is no file {base}" + (f" at {mirror.ref}" if mirror else ""))
            merged = _merged(merged, settings_of(base, chain))
        return _merged(merged, own)

    settings = settings_of(path, ())
    return Config(path, files=tuple(files), **settings)


def files_extended(path: Path, mirror: Mirror) -> list[Path]:
    settings = _Reader(path, _document(path, mirror)).settings()
    return [base for _, base in settings.get("extends", ())]


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Lists and tables add up. A single value replaces the base's."""
    merged = base | own
    for key in base.keys() & own.keys():
        old, new = base[key], own[key]
        if key == "capabilities":
            merged[key] = old | new | {kind: new[kind].on_top_of(old[kind]) for kind in old.keys() & new}
        elif isinstance(new, tuple):
            merged[key] = tuple(dict.fromkeys(old + new))
        elif isinstance(new, frozenset | dict):
            merged[key] = old | new
    return merged


def _document(path: Path, mirror: Mirror | None) -> Document:
    try:
        with (mirror.copy_of(path) if mirror else path).open("rb") as file:
            data = file.read(4 * limits.YAML_CHARS + 4)
        if problem := encoding_problem(data):
            raise SkillEvalError(f"{path} is not UTF-8 text: {problem}.", "Save it as UTF-8.")
        text = decode(data)
        return Document(re.sub(r"\A((?:[ \t]*(?:#.*)?\n)*)---[ \t]*(?=\n)", r"\1", text))
    except OSError as error:
        when = f" at {mirror.ref}" if mirror else ""
        raise SkillEvalError(
            f"{path} cannot be read{when}: {error.strerror}.", "Check the config's path."
        ) from error
    except YamlError as error:
        raise SkillEvalError(f"{path}, line {error.line}: {error}.", error.fix) from error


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

    def place(self, at: KeyPath) -> str:
        return f"{self.path.name}:{self.document.line_of(*at)}"

    def entries(self, at: KeyPath, value: Any) -> list[tuple[KeyPath, str]]:
        """Texts that may hold spaces, each with its place."""
        if isinstance(value, str):
            return [(at, entry.strip()) for entry in re.split(r",(?![^(]*\))", value) if entry.strip()]
        if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
            raise self.error(at, f'"{at[-1]}" must be a list of texts; quote one that holds a colon')
        return [((*at, index), item.strip()) for index, item in enumerate(value)]

    def limit(self, kind: str, at: KeyPath, value: Any) -> Limit:
        from skill_eval.audit.limits import Limit

        lists = self.mapping(at, value, ("allow", "deny"))
        if "allow" in map(_key, value) and "allow" not in lists:
            raise self.error(at, '"allow" has no value; write [] to allow none, or remove it to allow all')
        found = {key: self.entries(*entry) for key, entry in lists.items()}
        for key, entries in found.items():
            found[key] = [
                (place, name) for place, text in entries for name in self.listed(kind, key, place, text)
            ]
        deny = tuple((entry, self.place(place)) for place, entry in found.get("deny", ()))
        if "allow" not in found:
            return Limit(deny=deny)
        return Limit(tuple(entry for _, entry in found["allow"]), self.place(lists["allow"][0]), deny)

    def listed(self, kind: str, key: str, at: KeyPath, text: str) -> list[str]:
        """As the audit names them. An entry that could never match would deny nothing."""
        if kind == "hosts":
            return [normalise_entry(name, keep_wildcard=True) for name in self.names(at, text)]
        if kind == "env_vars":
            return [name.strip("${}%") for name in self.names(at, text)]
        if kind == "programs":
            if re.search(r"[^,\s]\s+[^,\s]", text):
                raise self.error(at, f'"{text}" is not the name of one program; arguments cannot be limited')
            return [re.sub(r"(?i).*[/\\]|\.exe$", "", name) for name in self.names(at, text)]
        if kind == "packages":
            if re.search(r"[=<>]|[^:,\s]@", text):
                raise self.error(at, f'"{text}" has a version; name the package, and see require_pinned')
            return [re.sub(r"(?i)^pypi:", "pip:", name) for name in self.names(at, text)]
        return self.paths(at, text, key == "deny") if kind == "sensitive_paths" else [text]

    def paths(self, at: KeyPath, text: str, may_widen: bool) -> list[str]:
        from skill_eval.audit.code.sensitive import STORES, stores_at
        from skill_eval.audit.limits import denies

        path = re.sub(r"/\*+$", "", re.sub(r"^(?:\$\{?HOME\}?|%USERPROFILE%)", "~", text))
        if any(denies("sensitive_paths", path, store.name) for store in STORES):
            return [path]
        if may_widen and (stores := stores_at(path.replace("\\", "/").lower())):
            return [store.name for store in stores]
        known = ", ".join(store.name for store in STORES)
        raise self.error(at, f'"{text}" is not a path that the audit tracks; those are {known}')

    def base(self, at: KeyPath, name: str) -> Path:
        if "://" in name:
            raise self.error(at, f'"{name}" is not a local file, and nothing is fetched')
        named = self.path.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111  # never raises
        return Path(os.path.abspath(named))  # noqa: PTH100

    def suppression(self, record: dict[str, tuple[KeyPath, str]]) -> Suppression:
        entry = Suppression(*(record[field][1].strip() for field in Suppression._fields))
        if not entry.expires:
            return entry
        from datetime import date

        try:
            day = re.fullmatch(r"\d{4}-\d\d-\d\d", entry.expires)  # later Pythons take more forms
            return entry._replace(expires=date.fromisoformat(day[0] if day else "").isoformat())
        except ValueError as error:
            problem = f'"expires" must be a day written as YYYY-MM-DD, got "{entry.expires}"'
            raise self.error(record["expires"][0], problem) from error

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
            return frozenset(map(normalise_entry, self.names(at, value)))
        if key == "severity_overrides":
            if not isinstance(value, dict):
                raise self.error(at, f'"{key}" must map codes to severities')
            return {code.upper(): self.severity((*at, code), name) for code, name in value.items()}
        if key == "custom_rules":
            records = self.records(at, value, "code pattern", "severity message file_pattern kind")
            return tuple(map(self.custom_rule, records))
        if key == "suppress":
            return tuple(
                map(self.suppression, self.records(at, value, "code path reason", "contains expires"))
            )
        if key == "capabilities":
            kinds = self.mapping(at, value, CAPABILITY_KINDS)
            return {kind: self.limit(kind, *entry) for kind, entry in kinds.items()}
        if key == "exclude":
            return tuple(glob.replace("\\", "/") for _, glob in self.entries(at, value))
        if key == "extends":
            return [(place, self.base(place, name)) for place, name in self.entries(at, value)]
        word = self.text(at, value).strip().lower()
        if key == "min_score":
            if not re.fullmatch(r"(?:100|[0-9]{1,2})(?:\.0+)?", word):
                raise self.error(at, f'"{key}" must be a whole number from 0 to 100, got "{value}"')
            return int(float(word))
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self.error(at, f'"{key}" must be true or false, got "{value}"')
        is_on = word in ("true", "yes", "on")
        if key == "require_pinned":
            return self.place(at) if is_on else ""
        return is_on

    def settings(self) -> dict[str, Any]:
        top = self.document.value
        if isinstance(top, dict):
            # Other sections were allowed by the replaced tool; only a misplaced setting is a slip.
            for key in top:
                if _key(key) in _EXAMPLES.keys() - {"exclude"}:
                    raise self.error((key,), f'"{key}" belongs under "audit:"')
                if _key(key) != "audit" and _holds_settings(_key(key), top[key]):
                    raise self.error((key,), f'"{key}" holds audit settings; name it "audit"')
            top = {key: value for key, value in top.items() if _key(key) == "audit"}
        at, section = self.mapping((), top, ("audit",)).get("audit", ((), None))
        settings = self.mapping(at, section, tuple(_EXAMPLES))
        return {key: self.setting(key, *entry) for key, entry in settings.items()}


def _holds_settings(name: str, section: Any) -> bool:
    """Whether another section is a misspelt `audit`."""
    if not isinstance(section, dict):
        return False
    if _ONLY_OURS & section.keys():
        return True
    from difflib import get_close_matches

    settings = {_key(key): value for key, value in section.items()}
    limits = settings.get("capabilities")
    has_limits = isinstance(limits, dict) and any(
        _key(kind) in CAPABILITY_KINDS and isinstance(lists, dict) for kind, lists in limits.items()
    )
    return has_limits or bool(get_close_matches(name, ["audit"], cutoff=0.8) and settings.keys() & _EXAMPLES)


def _key(name: str | int) -> str:
    return str(name).strip().lower().replace("-", "_")
