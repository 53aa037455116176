"""What the audit could not read. A file that was not read is never clean."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import PurePath

from skill_eval.audit.code.events import Act
from skill_eval.audit.flows import events_in
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill import limits
from skill_eval.skill.inventory import Skill, Skipped, Why
from skill_eval.skill.languages import Binary, extension, is_named_as_text
from skill_eval.skill.manifest import MANIFEST

_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_BYTECODE = b"\xa7\r\r\n\0\0\0\0\0\0\0\0"
_ARCHIVE_EXTENSIONS = "7z rar zip tar gz tgz xz bz2 zst"


def is_gap(entry: Skipped) -> bool:
    harmless = entry.binary in (Binary.MEDIA, Binary.FINDER)
    return not harmless and entry.why not in (Why.OUT_OF_SCOPE, Why.NO_PART, Why.LINK_WITHIN)


@rule(
    code="STR-021",
    title="File in scope could not be read",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Anything could be in it. Text, code and archives are critical; a PDF or other binary data is a "
    "warning.",
    fix="Save text as UTF-8, make the file readable, or take it out of the skill.",
    scope="skill",
    flags=[{"scripts/setup.ps1": "Write-Host hi".encode("utf-16")}, {"scripts/table.bin": b"\1\0\2\0"}],
    allows=[{"scripts/logo.png": _PNG}, {"unused/table.bin": b"\1\0\2\0"}],
)
def unreadable_file(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        is_opaque = entry.binary in (Binary.WIDE_TEXT, Binary.PDF, Binary.UNKNOWN)
        if entry.path != MANIFEST and (entry.why is Why.UNREADABLE or is_opaque):
            should_open = is_named_as_text(entry.path) or extension(entry.path) in _ARCHIVE_EXTENSIONS.split()
            is_data = entry.binary in (Binary.PDF, Binary.UNKNOWN) and not should_open
            severity = Severity.WARNING if is_data else None
            yield Match(entry.path, None, f"{entry.path} was not read: {entry.reason}.", severity=severity)


@rule(
    code="STR-022",
    title="Past a size limit",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    owasp=Owasp.DENIAL_OF_SERVICE,
    why="The audit stops at its limits, so padding must not be a way to pass it.",
    fix="Split the file, or keep bulk data and installed packages outside the skill.",
    scope="skill",
    flags=[
        {"scripts/big.sh": limits.FILE_BYTES + 1},
        {"d/" * (limits.FOLDER_DEPTH + 1) + "notes.md": "Deep."},
    ],
    allows=[{"scripts/long.txt": 1_500_000}],
)
def past_limit(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.why is Why.PAST_LIMIT:
            path = entry.path.removeprefix("./")
            yield Match(path, None, f"{path or 'The skill'} was not read in full: {entry.reason}.")


@rule(
    code="SEC-010",
    title="Executable binary",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="A compiled program cannot be reviewed, and runs with the agent's rights.",
    fix="Ship the source, or install a pinned release from a package manager.",
    scope="skill",
    flags=[{"scripts/helper": b"\x7fELF\2\1\1\0"}, {"helper.exe": b"MZ\x90\0"}],
    allows=[{"scripts/logo.png": _PNG}, {"notes.txt": "MZ is the start of a Windows program."}],
)
def executable_binary(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.binary is Binary.EXECUTABLE:
            yield Match(entry.path, None, f"{entry.path} is a compiled program.")


@rule(
    code="SEC-011",
    title="Link that leaves the skill",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.DISCLOSURE,
    why="An agent that opens it reads a file of the user's, or one that nobody audited. The audit does not "
    "follow it.",
    fix="Replace the link with a copy of the file.",
    scope="skill",
    flags=[{"references/notes.md": PurePath("../../private.txt")}],
    allows=[{"scripts/run.txt": PurePath("../SKILL.md")}],
)
def link_out(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.why is Why.LINK_OUT:
            yield Match(entry.path, None, f"{entry.path} is {entry.reason}.")


@rule(
    code="SEC-012",
    title="Compiled Python",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Bytecode cannot be reviewed. Without its source it is critical. A cache beside its source is a "
    "note on "
    "your own disk and a warning from a stranger, since Python may run it in the source's place.",
    fix="Delete the .pyc files and __pycache__ folders, and ship the source.",
    scope="skill",
    flags=[{"scripts/helper.pyc": _BYTECODE}],
    allows=[{"scripts/helper.py": "#!/usr/bin/env python3\n"}],
)
def bytecode(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.binary is Binary.BYTECODE:
            folder, name = posixpath.split(entry.path)
            source = posixpath.join(posixpath.dirname(folder), name.partition(".")[0] + ".py")
            if posixpath.basename(folder) == "__pycache__" and source in skill.paths:
                severity = Severity.WARNING if skill.stranger else Severity.INFO
                yield Match(
                    entry.path, None, f"It is a cache of {source}, and was not read.", "a cache", severity
                )
            else:
                yield Match(entry.path, None, f"{entry.path} has no source beside it.", "no source")


@rule(
    code="STR-026",
    title="Not audited",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="The archive, the repository or the config could not be opened, so nothing is known about the skill.",
    fix="Mend what the message names, and audit again.",
    scope="engine",
    flags=[{".skilleval.yaml": "audit: ["}],
    allows=[{".skilleval.yaml": "audit:\n"}],
)
def not_audited() -> tuple[Match, ...]:
    """Raised by the engine, when there is no skill to check."""
    return ()


@rule(
    code="SEC-036",
    title="Code too large or tangled to follow",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    owasp=Owasp.DENIAL_OF_SERVICE,
    why="The code has the makings of a harmful flow and is past a limit of the analysis. "
    "Padding must not be a way to pass.",
    fix="Split the script, keep data in data files, and ship sources rather than bundles.",
    scope="skill",
    example_file="scripts/run.sh",
    flags=["echo " + "$(echo " * 120 + ")" * 120],
    allows=["echo " + "$(echo " * 20 + ")" * 20],
)
def not_followed(skill: Skill) -> Iterator[Match]:
    for event in events_in(skill, Act.GIVE_UP):
        file, offset, reason = event.step
        yield Match(file, offset, f"This code was not followed to its end: {reason}.")
