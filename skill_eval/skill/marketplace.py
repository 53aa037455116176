"""The plugins that a marketplace lists, and where each of them is."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skill_eval.skill import limits
from skill_eval.skill.configs import mapping, members, parse, strict_json, strings
from skill_eval.skill.file import SkillFile
from skill_eval.skill.manifest import decode

_FETCH_FIRST = "download it, then run: skill-eval audit FOLDER"


class Entry(NamedTuple):
    name: str
    text: str
    offset: int
    folder: Path | None  # None if the plugin is not within the marketplace
    elsewhere: str = ""  # where it is then, and how to audit it


def root_of(marketplace: Path) -> Path:
    """Sources are relative to the folder that holds `.claude-plugin/` or its like."""
    return marketplace.parents[1 if marketplace.parent.name.startswith(".") else 2]


def read_marketplace(path: Path) -> SkillFile:
    """Read once however many plugins it lists. One that cannot be read is empty; its own audit says why."""
    try:
        facts = path.stat()
        return _read(path, facts.st_mtime_ns, facts.st_size)
    except OSError:
        return SkillFile(path.name, "")


@lru_cache(maxsize=4)
def _read(path: Path, _modified: int, size: int) -> SkillFile:
    is_readable = size <= limits.FILE_BYTES and path.is_file()
    return SkillFile(path.name, decode(path.read_bytes()) if is_readable else "")


@lru_cache(maxsize=4)
def names_listed(marketplace: SkillFile) -> frozenset[str]:
    """Each plugin's name, alone and with the marketplace's."""
    document = mapping(parse(marketplace.text, "json").value)
    entries = document.get("plugins")
    names = [str(mapping(entry).get("name")) for entry in entries] if isinstance(entries, list) else []
    return frozenset((*names, *(f"{name}@{document.get('name')}" for name in names)))


def entries_of(text: str, root: Path) -> Iterator[Entry]:
    document = mapping(parse(text, "json").value)
    if not document:
        return
    text = strict_json(text)
    base = "".join(strings(mapping(document.get("metadata")).get("pluginRoot")))
    for section in members(text):
        for member in members(text, section.start) if section.key == "plugins" else ():
            fields = mapping(member.value)
            name = str(fields.get("name") or member.key or "a plugin with no name")
            folder, elsewhere = _source(fields.get("source"), root, base)
            yield Entry(name, text[member.start : member.end], member.start, folder, elsewhere)


def _source(source: Any, root: Path, base: str) -> tuple[Path | None, str]:
    fields = {"url": source} if isinstance(source, str) else mapping(source)
    kind, url, repo, path, package, ref, sha, command = (
        "".join(strings(fields.get(key)))
        for key in ("source", "url", "repo", "path", "package", "ref", "sha", "command")
    )
    if kind == "git-subdir" and url.count("/") == 1 and ":" not in url and not url.startswith("."):
        repo = url
    if repo:
        url = f"https://github.com/{repo}"
    if "://" in url or url.startswith("git@"):
        if kind == "archive" or url.endswith((".zip", ".tgz", ".tar.gz")):
            return None, f"an archive at {url}; {_FETCH_FIRST}"
        revision, inside = sha or ref, path.removeprefix("./").strip("/")
        suffix = f"#{revision}:{inside}" if inside not in ("", ".") else f"#{revision}" if revision else ""
        return None, f"in another repository; to audit it, run: skill-eval audit {shlex.quote(url + suffix)}"
    if package:
        return None, f"the {kind} package {package}; {_FETCH_FIRST}"
    if command:
        return None, "made by a command when it is installed; after that, run: skill-eval audit --installed"
    if not (url or path) or "\0" in url + path + base:
        return None, "listed with no source that is understood"
    return _local(root, base, os.path.join(url, path))  # noqa: PTH118  # either may be empty


def _local(root: Path, base: str, written: str) -> tuple[Path | None, str]:
    choices = [Path(os.path.normpath(start / written)) for start in (root / base, root)]
    folder = next(filter(os.path.isdir, choices), choices[0])
    if not Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(root)):
        return None, f"outside the marketplace; to audit it, run: skill-eval audit {shlex.quote(str(folder))}"
    return folder, ""
