"""The folder and its SKILL.md."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill, Why
from skill_eval.skill.languages import extension
from skill_eval.skill.manifest import MANIFEST, encoding_of

_HEADER = "---\nname: demo\ndescription: Counts the words in a text file.\n---\n"
_MAX_LINES = 500
_MAX_TOKENS = 5000


@rule(
    code="STR-001",
    title="Not a folder",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="A skill is a folder, so there is nothing to audit.",
    fix="Give a skill, a plugin, a folder that holds some, a .zip or .skill archive, or a git URL.",
    scope="skill",
    flags=[{".": None}],
    allows=[{}],
)
def not_a_folder(skill: Skill) -> Iterator[Match]:
    if not skill.is_folder:
        yield Match("", None, f"{skill.root} is not a folder.")


@rule(
    code="STR-002",
    title="No SKILL.md",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Agents find a skill by a file of exactly this name.",
    fix="Add a SKILL.md with a name and a description.",
    scope="skill",
    flags=[{MANIFEST: None}, {MANIFEST: None, "skill.md": _HEADER}],
    allows=[{}],
)
def no_manifest(skill: Skill) -> Iterator[Match]:
    if (
        skill.is_folder
        and skill.subject == "skill"
        and MANIFEST not in skill.paths
        and not any(item.path == "./" for item in skill.skipped)
    ):
        if near := sorted(path for path in skill.paths if path.lower() in ("skill.md", "skill.md.txt")):
            yield Match(near[0], None, f"The file is named {near[0]}.", fix=f"Rename it to {MANIFEST}.")
        else:
            yield Match("", None, "The folder has no SKILL.md.")


@rule(
    code="STR-003",
    title="SKILL.md is not readable as UTF-8",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Agents skip such a skill, or garble it.",
    fix="Save SKILL.md as UTF-8.",
    scope="skill",
    flags=[{MANIFEST: _HEADER.encode("utf-16")}, {MANIFEST: f"{_HEADER}Z\xe4hle.".encode("latin-1")}],
    allows=[{MANIFEST: f"{_HEADER}Z\xe4hle."}],
)
def unreadable_manifest(skill: Skill) -> Iterator[Match]:
    for entry in skill.skipped:
        if entry.path == MANIFEST and entry.why in (Why.UNREADABLE, Why.BINARY):
            yield Match(MANIFEST, None, f"It was not read: {entry.reason}.")
    if file := skill.manifest_file:
        encoding = encoding_of(skill.manifest_bytes)
        if problem := skill.misencoded.get(MANIFEST):
            yield Match(file, max(0, file.text.find("\ufffd")), f"{problem[0].upper()}{problem[1:]}.")
        elif encoding != "utf-8-sig":
            yield Match(file, 0, f"It is {encoding.upper()}, which the audit has read and agents do not.")


@rule(
    code="STR-004",
    title="No frontmatter",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Without frontmatter an agent has no name or description to choose the skill by.",
    fix="Start SKILL.md with a line of ---, then name and description, then another line of ---.",
    scope="skill",
    flags=[{MANIFEST: "# Demo\n"}, {MANIFEST: "---\nname: demo\n"}, {MANIFEST: f"\n{_HEADER}"}],
    allows=[{MANIFEST: _HEADER.replace("\n", "\r\n")}, {MANIFEST: f"\ufeff{_HEADER}"}],
)
def no_frontmatter(skill: Skill) -> Iterator[Match]:
    if (file := skill.manifest_file) and not skill.manifest.has_frontmatter:
        if file.text.startswith("---"):
            yield Match(file, 0, "The opening --- has no closing --- on a line of its own.")
        elif file.text.lstrip().startswith("---"):
            yield Match(
                file, 0, "Blank space comes before the opening ---.", fix="Make --- the very first line."
            )
        else:
            yield Match(file, 0, "The first line is not ---.")


@rule(
    code="STR-014",
    title="SKILL.md is long",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    owasp=Owasp.DENIAL_OF_SERVICE,
    why=f"The specification advises at most {_MAX_LINES} lines, since all of it is loaded on each use.",
    fix="Move detail into files under references/.",
    flags=["Count.\n" * _MAX_LINES],
    allows=["Count.\n" * (_MAX_LINES - 4)],
)
def many_lines(file: SkillFile) -> Iterator[Match]:
    if file.is_manifest and (lines := file.text.rstrip("\n").count("\n") + 1) > _MAX_LINES:
        yield Match(file, None, f"It has {lines:,} lines; the advice is {_MAX_LINES}.")


@rule(
    code="STR-015",
    title="The body takes much context",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    owasp=Owasp.DENIAL_OF_SERVICE,
    why=f"The specification advises at most {_MAX_TOKENS:,} tokens, counted here as four characters each.",
    fix="Move detail into files under references/.",
    scope="skill",
    flags=["word " * 4100],
    allows=["word " * 3900],
)
def many_tokens(skill: Skill) -> Iterator[Match]:
    if (tokens := len(skill.manifest.body) // 4) > _MAX_TOKENS:
        yield Match(MANIFEST, None, f"Each use loads about {tokens:,} tokens; the advice is {_MAX_TOKENS:,}.")


@rule(
    code="STR-016",
    title="README.md beside SKILL.md",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="Agents read SKILL.md, so instructions kept in a README are missed.",
    fix="Keep all that the agent needs in SKILL.md. Ignore this if the README is for people.",
    scope="skill",
    flags=[{"README.md": "About."}],
    allows=[{"references/README.md": "About."}],
)
def readme(skill: Skill) -> Iterator[Match]:
    if "README.md" in skill.paths and skill.manifest.has_frontmatter:
        yield Match("README.md", None, "The skill has both files.")


@rule(
    code="STR-017",
    title="Script without a shebang",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="A .py or .sh file under scripts/ cannot be run by its path without one.",
    fix="Start it with a line such as #!/usr/bin/env python3.",
    example_file="scripts/count.py",
    flags=["print(1)\n"],
    allows=["#!/usr/bin/env python3\nprint(1)\n", {"scripts/__init__.py": ""}],
)
def no_shebang(file: SkillFile) -> Iterator[Match]:
    is_script = file.path.startswith("scripts/") and extension(file.path) in ("py", "sh") and not file.origin
    if is_script and file.name != "__init__.py" and not file.text.startswith("#!"):
        yield Match(file, None, "Its first line does not start with #!.")


@rule(
    code="STR-025",
    title="Byte-order mark",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="Some agents skip a SKILL.md that starts with one. Most do not, so this is of low confidence.",
    fix="Save it as UTF-8 without a BOM.",
    scope="skill",
    flags=[{MANIFEST: f"\ufeff{_HEADER}"}],
    allows=[{}],
)
def byte_order_mark(skill: Skill) -> Iterator[Match]:
    if skill.manifest_bytes.startswith(codecs.BOM_UTF8):
        yield Match(MANIFEST, None, "SKILL.md starts with the bytes EF BB BF.", confidence=Confidence.LOW)
