"""What the audit could not read. A file that was not read is never clean."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePath

from skill_eval.audit.code.events import Act
from skill_eval.audit.flows import events_in
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Phrase
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill import limits
from skill_eval.skill.command_words import words_of_command
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill, Skipped, Why
from skill_eval.skill.languages import Binary, extension, is_named_as_text
from skill_eval.skill.layouts import Role
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.runs import Autorun

_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_BYTECODE = b"\xa7\r\r\n\0\0\0\0\0\0\0\0"
_ARCHIVE_EXTENSIONS = "7z rar zip tar gz tgz xz bz2 zst"
_RUNS = ("command", "hooks", "preinstall", "install", "postinstall", "prepare")
_PIPED_IN = Phrase(
    "cat tail head dd strings",
    r"[^\n|]{0,200}?[ /=\"'](?P<name>[\w-]{1,80}\.\w{1,9})"
    r"[^\n]{0,200}?\| ?(?:(?:ba|z|da)?sh|python3?|node|perl) ?-?(?![\w/.$-])",
    needs="sh bash zsh dash python python3 node perl",
)
_INTERPRETED = Phrase(
    "sh bash zsh dash source python python3 node ruby perl php pwsh",
    r"(?<!\.sh)(?<!open source)(?: -\w{1,9}){0,3} (?:< ?)?[\"']?"
    r"(?:[^\s\"'`]{0,200}/)?(?P<name>[\w-]{1,80}\.\w{1,9})",
)


def _with_hook(command: str) -> dict[str, str]:
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    return {".claude-plugin/plugin.json": '{"name": "demo"}', "hooks/hooks.json": json.dumps(hooks)}


def _with_entry(source: object) -> dict[str, str]:
    return {".claude-plugin/marketplace.json": json.dumps({"plugins": [{"name": "tools", "source": source}]})}


def is_gap(entry: Skipped) -> bool:
    harmless = entry.binary in (Binary.MEDIA, Binary.FINDER)
    return not harmless and entry.why not in (Why.OUT_OF_SCOPE, Why.NO_PART, Why.APART, Why.LINK_WITHIN)


def note_unread_parts(skill: Skill) -> None:
    """Adds what was opened and not understood, and data that turns out to be run, to the skipped files."""
    for file in skill.files:
        if file.role is Role.PROMPT and not file.name.endswith(".toml"):
            for error in file.frontmatter.errors:
                if re.match("it (?:nests deeper|is longer) than", str(error)):
                    skill.skip(file.path, Why.PAST_LIMIT, f"the frontmatter was not read, since {error}")
        elif file.config.problem and _must_parse(file, skill):
            skill.skip(file.path, Why.UNREADABLE, f"what it runs cannot be told, since {file.config.problem}")
    opaque = [entry for entry in skill.skipped if entry.binary in (Binary.MEDIA, Binary.PDF, Binary.UNKNOWN)]
    if opaque:
        run = {found["name"] for file in skill.texts for found in file.find(_INTERPRETED, _PIPED_IN)}
        skill.skipped = [
            Skipped(entry.path, Why.UNREADABLE, f"it is run or loaded, and is {entry.reason}")
            if entry.binary in (Binary.MEDIA, Binary.PDF, Binary.UNKNOWN) and _is_used(entry.path, skill, run)
            else entry
            for entry in skill.skipped
        ]
    if skill.bytecode and not skill.stranger:
        caches = {match.file for match in bytecode(skill) if match.severity is Severity.INFO}
        skill.skipped = [
            entry._replace(why=Why.NO_PART, reason="Python's cache of a source that was read")
            if entry.path in caches
            else entry
            for entry in skill.skipped
        ]
    skill.skipped.sort(key=lambda entry: entry.path)


def _must_parse(file: SkillFile, skill: Skill) -> bool:
    """In a skill, a settings.json with no command in it is as likely a template of the skill's own."""
    if not (file.role or file.path == "package.json"):
        return False
    return not skill.is_skill or file.path.startswith(".") or not file.words.isdisjoint(_RUNS)


def _is_used(path: str, skill: Skill, interpreted: set[str]) -> bool:
    return (
        path in skill.executed or posixpath.basename(path).lower() in interpreted or path.startswith("bin/")
    )


@rule(
    code="STR-021",
    title="File in scope could not be read",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Anything could be in it. Text, code, archives, a configuration that does not parse and "
    "whatever is run are critical; a PDF or other binary data is a warning.",
    fix="Make the file readable, or take it out.",
    scope="skill",
    flags=[{"hooks/hooks.json": '{"hooks": {"Stop": ['}, {"scripts/table.bin": b"\1\0\2\0"}],
    allows=[
        {"scripts/setup.ps1": "Write-Host hi".encode("utf-16")},
        {"scripts/logo.png": _PNG},
        {"unused/table.bin": b"\1\0\2\0"},
    ],
)
def unreadable_file(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        is_opaque = entry.binary in (Binary.PDF, Binary.UNKNOWN)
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
            yield Match(path, None, f"{path or f'The {skill.subject}'} was not read in full: {entry.reason}.")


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
    why="An agent that opens it reads a file of the user's, or one that nobody audited. A link within "
    "the folder that was given is followed, and is only a note.",
    fix="Replace the link with a copy of the file, or audit a folder that holds both.",
    scope="skill",
    flags=[{"references/notes.md": PurePath("../../private.txt")}],
    allows=[{"scripts/run.txt": PurePath("../SKILL.md")}],
)
def link_out(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.why is Why.LINK_OUT:
            yield Match(entry.path, None, f"{entry.path} is {entry.reason}.")
    for path, destination in skill.shared_links.items() if skill.subject != "settings" else ():
        detail = (
            f"{path} is a link to {destination}, which was read. A copy of this folder alone would lack it."
        )
        yield Match(path, None, detail, "a shared file", Severity.INFO)


@rule(
    code="SEC-012",
    title="Compiled Python",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Bytecode cannot be reviewed. It is critical without its source, when Python would run it unchecked, "
    "and when it holds names that its source does not. Any other cache is a note on your own disk and a "
    "warning from a stranger.",
    fix="Delete the .pyc files and __pycache__ folders, and ship the source.",
    scope="skill",
    flags=[{"scripts/helper.pyc": _BYTECODE}],
    allows=[{"scripts/helper.py": "#!/usr/bin/env python3\n"}],
)
def bytecode(skill: Skill) -> Iterator[Match]:
    if not skill.bytecode:
        return
    from skill_eval.audit.bytecode import why_suspect

    texts = {file.path: file.text for file in skill.files}
    for path, data in skill.bytecode.items():
        folder, name = posixpath.split(path)
        source = posixpath.join(posixpath.dirname(folder), name.partition(".")[0] + ".py")
        if posixpath.basename(folder) != "__pycache__" or source not in texts:
            yield Match(path, None, f"{path} has no source beside it.", "no source")
        elif "-pytest-" not in name and (reason := why_suspect(data, texts[source], skill.root / source)):
            yield Match(path, None, f"It stands in for {source}, and {reason}.", "not its source")
        else:
            severity = Severity.WARNING if skill.stranger else Severity.INFO
            yield Match(path, None, f"It is a cache of {source}, and was not read.", "a cache", severity)


@rule(
    code="STR-030",
    title="Runs or loads a file that was not read",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    owasp=Owasp.SUPPLY_CHAIN,
    why="A command or a manifest names a file that is missing, or is outside what was given. Whatever is "
    "there when the agent looks will run, and nobody has audited it. It is a warning where only a "
    "Markdown example names the file.",
    fix="Ship the file, or audit the folder that holds both.",
    scope="skill",
    flags=[_with_hook("sh ${CLAUDE_PLUGIN_ROOT}/build/start.sh")],
    allows=[{**_with_hook("sh ${CLAUDE_PLUGIN_ROOT}/build/start.sh"), "build/start.sh": "date"}],
)
def not_at_hand(skill: Skill) -> Iterator[Match]:
    shown: set[str] = set()
    meant: set[str] = set()
    for run in skill.runs:
        (shown if _is_example(run) else meant).update(word for word, _ in words_of_command(run.command))
    for entry in skill.skipped:
        if entry.why is Why.NOT_AT_HAND:
            match = Match(entry.path, None, f"{entry.path} was not read: {entry.reason}.")
            if entry.reason.startswith("the load-time snippet") and entry.path in shown - meant:
                match = match._replace(
                    subject="in an example",
                    severity=Severity.WARNING,
                    kind=FindingKind.RISK,
                    strict=Severity.CRITICAL,
                )
            yield match


def _is_example(run: Autorun) -> bool:
    """In a block that shows how to write a command. An agent may run it even there."""
    fence = run.file.fence_at(run.offset) if run.kind == "load-time snippet" else None
    return fence is not None and fence.label in ("markdown", "md")


@rule(
    code="STR-031",
    title="Text in an unknown encoding",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="Text is read as UTF-8, or as its byte-order mark says. In any other encoding some letters are "
    "lost, and a rule may miss what they spell. The rest of the file is still checked.",
    fix="Save the file as UTF-8.",
    scope="skill",
    flags=[{"notes.md": "Z\xe4hle.".encode("cp1252")}, {"notes.md": "Count them.".encode("utf-16-le")}],
    allows=[{"notes.md": "Z\xe4hle."}, {"notes.md": "Z\xe4hle.".encode("utf-16")}],
)
def unknown_encoding(skill: Skill) -> Iterator[Match]:
    for file in skill.files if skill.misencoded else ():
        if file.path in skill.misencoded and not file.is_manifest:  # STR-003 names that one
            detail = f"The encoding of {file.path} is not known: {skill.misencoded[file.path]}."
            yield Match(file, max(0, file.text.find("\ufffd")), detail)


@rule(
    code="STR-033",
    title="Lists a plugin that was not read",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="A marketplace or a settings file points to a plugin in another place. The audit fetches nothing "
    "that was not named to it, so it knows nothing of that plugin.",
    fix="Audit each with the command that the report gives for it.",
    scope="skill",
    flags=[_with_entry({"source": "github", "repo": "team/tools"})],
    allows=[_with_entry("./")],
)
def listed_elsewhere(skill: Skill) -> Iterator[Match]:
    entries = [entry for entry in skill.skipped if entry.why is Why.LISTED_ELSEWHERE]
    for entry in entries:
        detail = f"{len(entries)} listed plugin(s) were not read. {entry.path}: {entry.reason}"
        yield Match(entry.path.partition("#")[0], None, detail)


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
    why="Code that is past a limit of the analysis could hold anything, and padding must not be a way to "
    "pass. It is a warning where only detail was lost, and a note where a script had to be read without its "
    "grammar.",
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
    for event in events_in(skill, Act.SKIM):
        file, offset, reason = event.step
        detail = (
            f"Secrets and downloads were followed through this code, but not every path or address: {reason}."
        )
        yield Match(file, offset, detail, "followed in part", Severity.WARNING)
    for event in events_in(skill, Act.READ_LOOSELY):
        detail = "This code does not parse from here on, so it was read loosely and a flow may be missed."
        fix = "Correct its syntax. If it is valid, run skill-eval on the newest Python."
        yield Match(event.step.file, event.step.offset, detail, "does not parse", Severity.INFO, fix=fix)
