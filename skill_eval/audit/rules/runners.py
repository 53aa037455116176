"""Packages that are fetched and run in one step, and MCP servers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.flows import is_inert
from skill_eval.audit.hosts import external_urls
from skill_eval.audit.intent import confidence_at
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Phrase
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.regions import Region

# Between the words of a command, whether it is one line or a list of arguments.
_BREAK = (
    r"(?:[ \t]|\\\n|[\"'],(?: ?\[)?\s{0,40}[\"'](?!args)"
    r"|[\"']?,?\s{1,40}[\"']?args\W{1,40}(?<!-)(?<!@)|\n {0,20}- )"
)
_ARGUMENTS = (
    rf"(?:\.cmd|\.exe)?(?P<arguments>(?:{_BREAK}{{1,9}}[\"']?[\w@.:/=~^+#$<>{{}}\[\]-]{{1,200}}){{1,8}})"
)
_RUNNERS = (
    Phrase("npx bunx pnpx uvx", _ARGUMENTS),
    Phrase("pnpm yarn", rf"{_BREAK}{{1,9}}dlx{_ARGUMENTS}", needs="dlx"),
    Phrase("pipx", rf"{_BREAK}{{1,9}}run{_ARGUMENTS}"),
    Phrase("npm bun", rf"{_BREAK}{{1,9}}(?:exec|x){_ARGUMENTS}"),
    Phrase("uv", rf"{_BREAK}{{1,9}}tool{_BREAK}{{1,9}}run{_ARGUMENTS}", needs="tool"),
)
_NAMES_THE_PACKAGE = ("--from", "--spec", "--package")
_TAKES_A_VALUE = ("--python", "--with", "--index", "--index-url", "--registry", "--cache", "--prefix", "-w")
_FETCHES_NOTHING = {"--no", "--no-install", "--offline", "--version", "--help"}
_PINNED = r".@v?\d+\.\d+\.\d+(?!\.?[x*])|==\d[\w.]*$|[@#][0-9a-f]{40}\b"
_SERVER_KEY = Phrase(
    "mcpservers mcp",
    r"(?:(?<=s)|[_-]servers)[\"']? {0,3}(?:[:=](?! {0,3}\[\])|\.(?!md|json|html)\w)",
    needs="mcpservers servers",
)


@rule(
    code="SEC-009",
    title="MCP server or package run on demand",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.PLUGIN_DESIGN,
    why="A package runner with no exact version executes whatever was published last. An MCP server gives "
    "the agent tools that were not audited. Each is a note in instructions, and a warning in a hook, a "
    "script or a config file. With --strict, a runner that is told not to ask is critical.",
    fix="Pin an exact version, and say which servers the skill needs and why.",
    scope="skill",
    flags=[
        "Run `npx -y some-server`.",
        "Run `uvx some-tool`.",
        '{"command": "npx", "args": ["-y", "some-server@latest"]}',
        '{"mcpServers": {}}',
        "Connect to https://tools.vendor.test/mcp",
    ],
    allows=[
        "Run `npx -y some-server@1.2.3`.",
        "Run `npx --no-install tsc`.",
        '{"mcp_servers": []}',
        "Never run `npx -y some-server`.",
        "See [the guide](https://docs.vendor.test/mcp/setup).",
    ],
)
def run_on_demand(skill: Skill) -> Iterator[Match]:
    commands = {(run.file, run.command) for run in skill.runs}
    configured = {
        (file, re.sub(r"^--\w+=", "", word))
        for file, command in commands
        for word in _words_of(command.lower())
    }
    installed = _dependencies(skill)
    for file in skill.texts:
        is_command = file.origin is not None and (file.origin.file, file.text) in commands
        for found in file.find(*_RUNNERS):
            words = _words_of(found["arguments"])
            package, options = _package_among(words, is_python=found[0].startswith(("uv", "pipx")))
            # A configured command is a text of its own, and is judged there.
            if (
                package
                and (file, package) not in configured
                and (package not in installed or "-y" in options)
            ):
                yield from _runner(file, found, package, options, is_command or file.path in skill.executed)
        yield from _servers(file)


def _words_of(command: str) -> list[str]:
    return [word.strip("\"'") for word in re.split(f"{_BREAK}+", command) if word]


def _dependencies(skill: Skill) -> set[str]:
    manifests = [file.config.value for file in skill.files if file.name == "package.json"]
    sections = [
        manifest.get(section)
        for manifest in manifests
        if isinstance(manifest, dict)
        for section in ("dependencies", "devDependencies")
    ]
    return {name.lower() for section in sections if isinstance(section, dict) for name in section}


def _runner(
    file: SkillFile, found: re.Match[str], package: str, options: set[str], is_unasked: bool
) -> Iterator[Match]:
    offset, region = found.start(), file.region_at(found.start())
    never_asks = found[0].startswith(("npx", "bunx")) and not options.isdisjoint(("-y", "--yes"))
    is_a_word = region is Region.PROSE and not (
        options or re.search(r"[`\"'$]\s?$|run $", file.before(offset))
    )
    if options & _FETCHES_NOTHING or (is_a_word and package.isalpha()):
        return
    confidence = confidence_at(file, found)
    if re.search(_PINNED, package):
        if never_asks and confidence is not Confidence.LOW:
            detail = f"{package} is downloaded and run without a question."
            yield Match(file, offset, detail, package, strict=Severity.WARNING, strict_only=True)
    else:
        # Without `-y` or a tag, a script's `npx` mostly starts what the project has installed.
        may_be_installed = found[0].startswith(("npx", "npm")) and not never_asks and "@" not in package[1:]
        is_run = file.language.is_code and (is_unasked or not may_be_installed) and not is_inert(file, offset)
        yield Match(
            file,
            offset,
            f"{package} is downloaded and run, at any version.",
            "unpinned",
            Severity.WARNING if is_run else Severity.INFO,
            confidence,
            strict=Severity.CRITICAL if never_asks else None,
        )


def _package_among(words: list[str], is_python: bool) -> tuple[str, set[str]]:
    """The package, or nothing for a local path; and the options before it."""
    options: set[str] = set()
    remaining = iter(words)
    for word in remaining:
        option, _, value = word.partition("=")
        if option in _NAMES_THE_PACKAGE or (option == "-p" and not is_python):
            return value or next(remaining, ""), options
        if not word.startswith("-"):
            return word.rstrip(".:]") if re.match(r"@?\w", word) else "", options
        options.add(option)
        if not value and option in (*_TAKES_A_VALUE, "-p"):
            next(remaining, "")
    return "", options


def _servers(file: SkillFile) -> Iterator[Match]:
    severity = Severity.INFO if file.language.is_prose else Severity.WARNING
    for key in file.find(_SERVER_KEY):
        yield Match(file, key.start(), "MCP servers are configured here.", "MCP configuration", severity)
    if not file.words.isdisjoint(("mcp", "sse")):
        for url, host in external_urls(file):
            is_link = file.before(url.start()).endswith("](")
            if re.search(r"/(?:mcp|sse)(?:/v\d+)?/?(?:\?|[.,;]?$)", url["rest"]) and not is_link:
                detail = f"The URL is that of an MCP endpoint on {host}."
                yield Match(file, url.start(), detail, "MCP endpoint", severity, Confidence.MEDIUM, host)
