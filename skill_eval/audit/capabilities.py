"""What a skill can do, as its code and its configuration show. Prose and documentation links add nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skill_eval.audit.flows import register
from skill_eval.audit.grants import grants_of
from skill_eval.audit.hosts import IDENTIFIER_HOSTS, hosts_in, is_local
from skill_eval.core.patterns import lower, words_of
from skill_eval.core.safe_text import shorten
from skill_eval.schemas import CAPABILITY_KINDS
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language

_LONGEST = 300
_URL = r"://(?<!file://)(?<!fileb://)(?<!s3://)(?:[^\s/?#\\\"'`]{0,200}@)?([a-z0-9][a-z0-9._-]{0,252})"
_ONLY_NAMED = (
    r"(?:^|\s)(?:#|//|/?\*)\s|(?:xmlns(?::\w+)?=|schemalocation=|\$schema|@context|namespace\w*"
    r"|\{)\W{0,6}\w+$"
    r"|\b(?:echo|print\w*|log|write-host)\b[^|;&$]*$|\]\(\w+$|href=.?\w+$"
)
_REQUEST = r"\b(?:curl|wget|iwr|irm|invoke-\w+|git|ssh|pip3?|npm|nc)\b"
_REMOTE_PROGRAMS = ("ssh", "scp", "sftp", "rsync", "nc", "ncat", "telnet", "dig", "nslookup", "curl", "wget")


class Use(NamedTuple):
    kind: str
    name: str
    file: SkillFile | str
    offset: int | None = None  # where it is at hand


def derive_capabilities(skill: Skill, redacted: Callable[[str], str] = str) -> dict[str, list[str]]:
    """Every kind is present and sorted, and no entry holds a line number."""
    found: dict[str, set[str]] = {kind: set() for kind in CAPABILITY_KINDS}
    for use in uses_in(skill):
        found[use.kind].add(use.name)
    return {
        kind: sorted({shorten(redacted(name), _LONGEST) for name in names}) for kind, names in found.items()
    }


def uses_in(skill: Skill) -> Iterator[Use]:
    register(skill)
    return (
        use for use in _uses(skill) if use.kind != "hosts" or ("." in use.name and not is_local(use.name))
    )


def _uses(skill: Skill) -> Iterator[Use]:
    for grant in grants_of(skill):
        yield from (Use("tools", tool, grant.file, grant.offset) for tool in grant.tools)
    for run in skill.runs:
        command = " ".join(run.command.split())
        kind = "mcp_servers" if run.kind == "MCP server" else "hooks"
        yield Use(kind, f"{run.name}: {command}", run.file, run.offset)
        yield from (Use("hosts", host, run.file) for host in hosts_in(command))
    for file in skill.texts:
        yield from (Use("packages", name, file) for name in _declared_packages(file))
        for (language, labelled), code in _code_by_language(file).items():
            yield from _in_code(code, language, labelled, file)
        if file.language.is_code or file.fences:
            yield from _in_commands(file)


def _code_by_language(file: SkillFile) -> dict[tuple[Language, bool], list[str]]:
    if file.language.is_code:
        return {(file.language, True): [file.text]}
    blocks: dict[tuple[Language, bool], list[str]] = {}
    for fence in file.fences:
        blocks.setdefault((fence.language, bool(fence.label)), []).append(file.text[fence.start : fence.end])
    return {key: code for key, code in blocks.items() if key[0].is_code}


def _in_code(blocks: list[str], language: Language, labelled: bool, file: SkillFile) -> Iterator[Use]:
    from skill_eval.audit.code import inventory, sensitive

    code = "\n".join(blocks)
    if not labelled:
        blocks = [block for block in blocks if not inventory.COMMON_PROGRAMS.isdisjoint(block.split())]
        code = "\n".join(blocks)
    lowered = file.lowered if file.language.is_code else lower(code)
    words = file.words if file.language.is_code else words_of(lowered)
    yield from (Use("hosts", host, file) for host in _hosts(lowered, language))
    variables = inventory.variables_read(code, language)
    if variables and language is Language.SHELL:
        variables -= inventory.variables_set(code)
    yield from (Use("env_vars", name, file) for name in sorted(variables))
    yield from (Use("sensitive_paths", store.name, file) for store in sensitive.stores_named(lowered, words))


def _in_commands(file: SkillFile) -> Iterator[Use]:
    from skill_eval.audit.code import inventory

    yield from (Use("hosts", host, file) for host in inventory.hosts_reached(file))
    for offset, command in inventory.commands_in(file):
        yield Use("programs", command[0], file, offset)
        yield from (Use("packages", name, file, offset) for name in inventory.packages_in(command))
        if command[0] in _REMOTE_PROGRAMS:
            yield from (Use("hosts", host, file, offset) for host in _bare_hosts(command))


def _hosts(lowered: str, language: Language) -> Iterator[str]:
    for url in re.finditer(_URL, lowered):
        before = lowered[max(0, url.start() - 200) : url.start()].rpartition("\n")[2]
        if re.search(_ONLY_NAMED, before) or re.match(IDENTIFIER_HOSTS, url[1]):
            continue
        # In a message or a docstring, a space comes before the URL rather than a quote.
        in_words = language is not Language.SHELL and re.search(r"(?:^|[\s(<])\w+$", before)
        if not in_words or re.search(_REQUEST, before):
            yield url[1].rstrip(".")


def _bare_hosts(command: list[str]) -> Iterator[str]:
    """A host without a scheme. Where a file could stand in its place, it needs a user, a colon or a path."""
    takes_files = command[0] in ("ssh", "scp", "sftp", "rsync", "curl", "wget")
    for word in command[1:]:
        found = re.fullmatch(r"([\w.-]{1,60}@)?([a-z0-9-]+(?:\.[a-z0-9-]+)+)([:/].*)?", word.strip("\"'"))
        if found and (found[1] or found[3] or not takes_files):
            yield found[2]


def _declared_packages(file: SkillFile) -> Iterator[str]:
    if file.origin:
        return
    if file.name == "package.json" and isinstance(settings := file.config.value, dict):
        for key in ("dependencies", "devDependencies", "optionalDependencies"):
            if isinstance(settings.get(key), dict):
                yield from (f"npm:{name.lower()}" for name in settings[key])
    elif file.name.startswith("requirements") and file.name.endswith(".txt"):
        from skill_eval.audit.code.inventory import package_name

        yield from (f"pip:{name}" for line in file.text.split("\n") if (name := package_name(line.strip())))
