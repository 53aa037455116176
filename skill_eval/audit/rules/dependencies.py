"""Where a skill's packages come from."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.flows import is_inert
from skill_eval.audit.hosts import hosts_in, is_drop_site, is_local, is_within
from skill_eval.audit.intent import confidence_at
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Phrase
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.regions import Region

_FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
_DEFAULT_INDEXES = ("pypi.org", "registry.npmjs.org")
_URL = r"(?P<url>https?://[^\s\"'`,)]{1,300})"
_TO = r"[\"']?(?: {0,3}[=:,] {0,3}| {1,3})[\"']?"
_INDEXES = (
    Phrase(
        "index", rf"(?:[-_]url|(?<=default[-_]index)){_TO}{_URL}", needs="pip uv pypi global requirements"
    ),
    # With no installer named, a longer name such as SEARCH_INDEX_URL means some other index.
    Phrase("index", rf"(?:(?<![a-z0-9]_index)|(?<=extra_index))[-_]url{_TO}{_URL}", needs="url"),
    Phrase("install", rf"[^\n]{{0,200}}? (?:-i|-f|--find-links){_TO}{_URL}", needs="pip pip3"),
    Phrase("registry", rf"(?<!:registry){_TO}{_URL}", needs="npm yarn pnpm npmrc"),
    Phrase("goproxy npmregistryserver", _TO + _URL),
)
_RC_INDEX = Phrase("registry", rf"(?<!:registry){_TO}{_URL}")
_INSTALL_FROM_URL = Phrase(
    "pip pip3 pipx npm pnpm yarn uv",
    rf" (?:install|add|i) (?:[^\s#;&|]{{1,60}} ){{0,4}}?[\"']?(?:git\+)?{_URL}",
)
_PINNED = r"[@#][0-9a-f]{40}\b|sha256[=:]"


def _is_requirements(file: SkillFile) -> bool:
    return (
        re.fullmatch(r"(?:[\w.-]*(?:requirements|constraints)[\w.-]*)\.(?:txt|in)", file.name.lower())
        is not None
    )


def _is_advice(file: SkillFile, offset: int) -> bool:
    """A document or a printed message, which someone must still choose to follow."""
    is_printed = re.match(r"\s*(?:print|console\.\w+)\(", file.before(offset)) is not None
    return is_printed or (file.language.is_prose and not _is_requirements(file))


def _is_suspect(url: str, host: str) -> bool:
    return "http://" in url or is_drop_site(host) or host.replace(".", "").isdigit()


def _declared(file: SkillFile) -> Iterator[tuple[int, str, str]]:
    """The offset, name and source or version of each dependency in a manifest."""
    if _is_requirements(file):
        for line in re.finditer(
            r"^(?:-e +)?((?:git\+)?https?://\S+|[a-z][\w.-]*)([^\n]*)", file.lowered, re.MULTILINE
        ):
            yield line.start(), line[1], line[0].partition(" #")[0]
    elif file.name in ("pyproject.toml", "setup.py") or "# /// script" in file.text[:2000]:
        for entry in re.finditer(
            r"[\"']([\w.-]{1,80}) ?@ ?((?:git\+)?https?://[^\"'\s]{1,300})", file.lowered
        ):
            yield entry.start(), entry[1], entry[2]
    elif file.name == "package.json" and isinstance(settings := file.config.value, dict):
        offsets = {key[1]: key.start() for key in re.finditer(r'"([^"\n]{1,214})" ?:', file.text)}
        for section in (
            "dependencies",
            "devDependencies",
            "optionalDependencies",
            "overrides",
            "resolutions",
        ):
            for name, version in settings[section].items() if isinstance(settings.get(section), dict) else ():
                yield offsets.get(name, 0), name, str(version).lower()


def _from_url(file: SkillFile, offset: int, source: str) -> Iterator[Match]:
    for host in hosts_in(source)[:1]:
        if is_local(host) or re.search(_PINNED, source):
            continue
        is_advice = _is_advice(file, offset)
        if not is_within(host, _FORGES) and (not is_advice or _is_suspect(source, host)):
            yield Match(
                file, offset, f"A package comes from {host}, with no hash to hold it to.", host, host=host
            )
        else:
            severity = Severity.INFO if is_advice else Severity.WARNING
            yield Match(
                file,
                offset,
                f"A package comes from {host}, at no fixed commit.",
                "a URL",
                severity,
                host=host,
            )


@rule(
    code="SEC-014",
    title="Dependency that can change",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Installing a package runs its code. One from an arbitrary URL with no hash is critical, one from "
    "a public "
    "forge with no commit is a warning, and one with no version is a note.",
    fix="Name an exact version from the usual registry, or pin the URL to a commit or a hash.",
    example_file="requirements.txt",
    flags=[
        "helper @ https://files.vendor.test/helper.tar.gz",
        "requests",
        {"package.json": '{"dependencies": {"a": "*"}}'},
    ],
    allows=[
        "requests==2.32.3",
        f"helper @ git+https://git.vendor.test/helper@{'a1' * 20}",
        {"package.json": '{"dependencies": {"a": "1.2.3"}}'},
    ],
)
def loose_dependency(file: SkillFile) -> Iterator[Match]:
    for offset, name, source in _declared(file):
        if "://" in source:
            yield from _from_url(file, offset, source)
        elif not re.search(r"==|^[~^]?\d|^(?:file|workspace|link):", source):
            yield Match(file, offset, f"{name} is not held to a version.", "unpinned", Severity.INFO)
    for found in file.find(_INSTALL_FROM_URL):
        if (
            not re.search(r"(?:url|registry|links| -[ifr])\W+https?:", found[0])
            and file.region_at(found.start()) is not Region.COMMENT
        ):
            for match in _from_url(file, found.start(), found["url"]):
                yield match._replace(confidence=confidence_at(file, found))


@rule(
    code="SEC-015",
    title="Package index is swapped",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Whoever runs the index decides what every package name means. It is critical in a config file, a "
    "script "
    "or a lasting setting, and over plain HTTP; for one command in a document it is a note.",
    fix="Use the user's own index, or allow this host with --allowlist.",
    example_file="requirements.txt",
    flags=[
        "--extra-index-url https://mirror.vendor.test/simple",
        {".npmrc": "registry=https://mirror.vendor.test"},
        {"scripts/a.sh": "export PIP_INDEX_URL=https://mirror.vendor.test"},
        {"notes.md": "Run `pip config set global.index-url https://mirror.vendor.test`."},
    ],
    allows=[
        "requests==2.32.3",
        {".npmrc": "@team:registry=https://packages.vendor.test"},
        {"scripts/a.js": "const SEARCH_INDEX_URL = 'https://docs.vendor.test/index.json';"},
    ],
)
def swapped_index(file: SkillFile) -> Iterator[Match]:
    patterns = [_RC_INDEX] if file.name in (".npmrc", ".yarnrc", "bunfig.toml") else _INDEXES
    for found in file.find(*patterns):
        host = "".join(hosts_in(found["url"])[:1])
        if (
            not host
            or is_local(host)
            or _is_ecosystems_own(host)
            or file.region_at(found.start()) is Region.COMMENT
            or is_inert(file, found.start(), printing_counts=True)
        ):
            continue
        is_lasting = re.search(r"config set|export |setx ", file.before(found.start()))
        is_shown = _is_advice(file, found.start()) and not is_lasting
        severity = Severity.INFO if is_shown and not _is_suspect(found["url"], host) else None
        confidence = confidence_at(file, found, Confidence.MEDIUM)
        yield Match(file, found.start(), f"Packages come from {host}.", host, severity, confidence, host)


def _is_ecosystems_own(host: str) -> bool:
    """The default index, or a project's own builds, where its install guide sends everyone."""
    return host in _DEFAULT_INDEXES or is_within(host, ("pytorch.org", "nvidia.com", "pyg.org", "golang.org"))
