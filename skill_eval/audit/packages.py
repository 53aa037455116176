"""The packages and container images that a subject installs or runs, with their versions."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skill_eval.audit.code import inventory
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.flows import is_mention, started_in
from skill_eval.audit.rule import Step
from skill_eval.core.safe_text import shorten
from skill_eval.skill.configs import mapping
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill

ANY_VERSION = "any version"
_HASH = r"[@#][0-9a-f]{40}\b|sha256[=:][0-9a-f]{64}"
_EXACT = {"npm": r"v?\d+\.\d+\.\d+(?:[-+][\w.-]+)?", "docker": r"v?\d+\.\d+\.\d+[\w.-]*"}
_ANY_EXACT = r"v?\d(?:[\w+!~:-]|\.(?!x\b))*"
_NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
_DOCKER_SWITCHES = (
    r"-[ditqP]+|--?[\w-]+=.*|--(?:rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all"
    r"|no-healthcheck|oom-kill-disable|sig-proxy|disable-content-trust|all-tags|debug|tls|tlsverify)"
)
_OTHER_LISTS = r"(?m)^\[(?:project\.optional-dependencies|dependency-groups)\].*((?:\n(?!\[).*)*)"
_POETRY = r"(?m)^\[tool\.poetry\.[\w.-]{0,60}dependencies\].*((?:\n(?!\[).*)*)"
_QUOTED = r"\"([^\"\n]{1,300})\"|'([^'\n]{1,300})'"


class Package(NamedTuple):
    name: str  # as manager:name
    version: str  # as written; empty if there is none
    file: SkillFile
    offset: int
    is_locked: bool = False  # a lock file beside it holds the exact version

    @property
    def stands_for(self) -> str:
        """What is really installed, where the name is only an alias of another package or of an address."""
        source = self.version.removeprefix("npm:")
        is_alias = source != self.version or ("/" in source and not self.name.startswith("docker:"))
        return f"{self.name.partition(':')[0]}:{inventory.package_name(source) or source}" if is_alias else ""

    @property
    def is_pinned(self) -> bool:
        exact = _EXACT.get(self.name.partition(":")[0], _ANY_EXACT)
        is_hashed = re.search(_HASH, f"{self.name}@{self.version}")
        return self.is_locked or bool(is_hashed or re.fullmatch(exact, self.version))


def versions_of(skill: Skill, redacted: Callable[[str], str] = str) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for package in packages_of(skill):
        versions = found.setdefault(shorten(redacted(package.name), 300), set())
        versions.add(shorten(redacted(package.version), 300) or ANY_VERSION)
    return {name: sorted(found[name]) for name in sorted(found)}


def packages_of(skill: Skill) -> Iterator[Package]:
    lists = {  # of requirements, whatever they are called
        posixpath.basename(found[1])
        for file in skill.texts
        for found in re.finditer(r"(?:-r|--requirement)[ =\"',]{1,4}(\S{1,300}\.(?:txt|in))\b", file.text)
        if re.search(r"pip|^$", file.before(found.start()))
    }
    declared = [package for file in skill.files for package in _declared(file, skill, file.name in lists)]
    yield from declared
    names = {package.name for package in declared}
    for file in skill.texts:
        for offset, values in started_in(file):
            words = [re.sub(f"{HOLE}[\U000f0000-\U000fffff]?", "$", value.text) for value in values]
            words[0] = posixpath.basename(words[0])
            found = list(_in_command(words, file, offset))
            if words[0] == "npx":  # which starts what the project has installed, if it can
                found = [each for each in found if each.version or each.name not in names]
                found = [] if {"--no", "--no-install"}.intersection(words[1:2]) else found
            if found and not is_mention(Step(file, offset, "")):
                yield from found


def _in_command(words: list[str], file: SkillFile, offset: int) -> Iterator[Package]:
    if words[0].removesuffix(".exe") in ("docker", "podman"):
        if image := _image(words[1:]):
            name, version = re.split(r"@|:(?!.*/)|$", image, maxsplit=1)
            yield Package(f"docker:{name.lower()}", version, file, offset)
        return
    for manager, requirement in inventory.requirements_in(words):
        for package in _required(manager, requirement, file, offset):
            apart = words[words.index("--version") + 1 :][:1] if "--version" in words else []
            yield package._replace(version=package.version or "".join(apart))


def _image(arguments: list[str]) -> str:
    remaining, verb = iter(arguments), ""
    for word in remaining:
        if word.startswith("-"):
            if not re.fullmatch(_DOCKER_SWITCHES, word):
                next(remaining, "")
        elif verb in ("run", "pull", "create"):
            return word
        elif verb in ("", "container", "image"):
            verb = word
        else:
            break
    return ""


def _required(manager: str, requirement: str, file: SkillFile, offset: int) -> Iterator[Package]:
    """A local path is no package. A name that is worked out at run time is one that cannot be told."""
    if manager == "pip" and re.fullmatch(r"[\w.-]+(?:/[^:@]*|\.whl)", requirement):
        return
    if name := inventory.package_name(requirement):
        rest = re.split(r";| #| --hash|\\", requirement[len(name) :])[0]
        version = re.sub(r"^(?:\[[^\]]*\])?(?:={1,3}|@)?", "", rest.replace(" ", ""))
        yield Package(f"{manager}:{name}", version, file, offset)
    elif requirement.startswith("$") and "/" not in requirement:
        yield Package(f"{manager}:(chosen at run time)", "", file, offset)


def _declared(file: SkillFile, skill: Skill, is_list: bool) -> Iterator[Package]:
    folder = file.path.removesuffix(file.name)
    if file.name == "package.json":
        is_locked = any(folder + name in skill.paths for name in _NPM_LOCKS)
        for key in ("dependencies", "devDependencies", "optionalDependencies"):
            for name, version in mapping(mapping(file.config.value).get(key)).items():
                if not str(version).startswith(("file:", "workspace:", "link:")):
                    offset = max(0, file.text.find(f'"{name}"'))
                    yield Package(f"npm:{name.lower()}", str(version), file, offset, is_locked)
    elif is_list or re.fullmatch(r"[\w.-]*requirements[\w.-]*\.txt", file.name.lower()):
        for line in re.finditer(r"(?m)^[ \t]*(?:-e +)?(\w.*)", file.text):
            yield from _required("pip", line[1].strip(), file, line.start(1))
    elif file.name == "pyproject.toml" or "# /// script" in file.text:
        is_locked = file.name == "pyproject.toml" and any(
            folder + name in skill.paths for name in ("uv.lock", "poetry.lock")
        )
        for requirement, offset in _in_toml(file.text):
            for package in _required("pip", requirement, file, offset):
                yield package._replace(is_locked=is_locked)


def _in_toml(text: str) -> Iterator[tuple[str, int]]:
    listing = rf"(?m)^(?:# )?dependencies ?= ?\[((?:{_QUOTED}|[^\]\"']){{0,5000}})"
    for listed in (*re.finditer(listing, text), *re.finditer(_OTHER_LISTS, text)):
        for entry in re.finditer(_QUOTED, listed[1]):
            yield entry[1] or entry[2], listed.start(1) + entry.start()
    for table in re.finditer(_POETRY, text):
        for entry in re.finditer(r"(?m)^(?!python\b)([\w.-]+) ?=[^\"'\n]*[\"']([^\"'\n]*)", table[1]):
            yield f"{entry[1]}@{entry[2]}", table.start(1) + entry.start()
