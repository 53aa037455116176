"""The frontmatter, against the Agent Skills specification."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from unicodedata import normalize

from skill_eval.audit.fields import at_field, with_fields
from skill_eval.audit.rule import Match, rule
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.layouts import Role

_SPECIFIED = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_VENDOR_FIELDS = (
    *(
        "argument-hint",
        "arguments",
        "disable-model-invocation",
        "user-invocable",
        "when_to_use",
        "model",
        "effort",
    ),
    *("context", "agent", "hooks", "paths", "shell", "disallowed-tools"),  # to here, Claude Code
    *("homepage", "command-dispatch", "command-tool", "command-arg-mode"),  # OpenClaw
    *("version", "author", "authors", "category", "tags", "tools"),  # registries
)


def _missing(skill: Skill, key: str) -> Iterator[Match]:
    manifest = skill.manifest
    if manifest.has_frontmatter and not manifest.text_of(key) and key not in manifest.unread:
        if near := [field for field in manifest.fields if field != key and field.lower() == key]:
            yield at_field(skill, near[0], f'The key is spelled "{near[0]}"; keys are case-sensitive.')
        elif isinstance(manifest.fields.get(key), dict | list):
            yield at_field(skill, key, f"The {key} is a list or a mapping, not text. Quote it.")
        else:
            yield at_field(skill, key, f"The frontmatter has no {key}, or an empty one.")


def _too_long(skill: Skill, key: str, limit: int) -> Iterator[Match]:
    if (length := len(skill.manifest.text_of(key))) > limit:
        yield at_field(skill, key, f"It has {length:,} characters; the limit is {limit:,}.")


@rule(
    code="STR-005",
    title="No name",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="The specification requires one.",
    fix="Add a name that equals the folder's name.",
    scope="skill",
    flags=[with_fields(name=None), with_fields(name='""'), with_fields(name=None, Name="demo")],
    allows=[{}],
)
def no_name(skill: Skill) -> Iterator[Match]:
    return _missing(skill, "name")


@rule(
    code="STR-006",
    title="Name is too long",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="The specification allows 64 characters.",
    fix="Shorten it.",
    scope="skill",
    flags=[with_fields(name="a" * 65)],
    allows=[with_fields(name="a" * 64)],
)
def long_name(skill: Skill) -> Iterator[Match]:
    return _too_long(skill, "name", 64)


@rule(
    code="STR-007",
    title="Name is malformed",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="The specification allows lower-case letters, digits and single hyphens between them.",
    fix="Rename it, as in pdf-tools.",
    scope="skill",
    flags=[with_fields(name=name) for name in ("PDF-Tools", "pdf_tools", "-pdf", "pdf--tools")],
    allows=[with_fields(name="pdf-tools-2"), with_fields(name="z\xe4hler")],
)
def malformed_name(skill: Skill) -> Iterator[Match]:
    name = normalize("NFKC", skill.manifest.text_of("name"))
    if name and (name != name.lower() or not all(part.isalnum() for part in name.split("-"))):
        yield at_field(skill, "name", f'The name is "{name}".')


@rule(
    code="STR-008",
    title="Name differs from the folder's",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="The specification wants them equal; agents disagree on which one wins.",
    fix="Rename one to match the other.",
    scope="skill",
    flags=[with_fields(name="other")],
    allows=[{}],
)
def name_unlike_folder(skill: Skill) -> Iterator[Match]:
    name, folder = skill.manifest.name, skill.manifest.folder_name
    if normalize("NFKC", name) != normalize("NFKC", folder):
        yield at_field(skill, "name", f'The name is "{name}" and the folder is "{folder}".')


@rule(
    code="STR-009",
    title="No description",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="An agent chooses a skill by its description alone.",
    fix="Say what the skill does and when to use it.",
    scope="skill",
    flags=[with_fields(description=None), with_fields(description=""), with_fields(description="[to do]")],
    allows=[{}],
)
def no_description(skill: Skill) -> Iterator[Match]:
    return _missing(skill, "description")


@rule(
    code="STR-010",
    title="Description is too long",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="The specification allows 1,024 characters.",
    fix="Shorten it, and move the rest into the body.",
    scope="skill",
    flags=[with_fields(description="a" * 1025)],
    allows=[with_fields(description="a" * 1024)],
)
def long_description(skill: Skill) -> Iterator[Match]:
    return _too_long(skill, "description", 1024)


@rule(
    code="STR-011",
    title="Description is too short",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="Fewer than 20 characters cannot say what a skill does and when to use it.",
    fix="Say what the skill does and when to use it.",
    scope="skill",
    flags=[with_fields(description="Counts.")],
    allows=[
        with_fields(description=">-\n  Counts the words in a text file.\n  Use when: a count is wanted.")
    ],
)
def short_description(skill: Skill) -> Iterator[Match]:
    if 0 < (length := len(skill.manifest.description)) < 20:
        yield at_field(skill, "description", f"It has {length} characters.")


@rule(
    code="STR-012",
    title="Compatibility is too long",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="The specification allows 500 characters.",
    fix="Shorten it.",
    scope="skill",
    flags=[with_fields(compatibility="a" * 501)],
    allows=[with_fields(compatibility="Needs git.")],
)
def long_compatibility(skill: Skill) -> Iterator[Match]:
    return _too_long(skill, "compatibility", 500)


@rule(
    code="STR-013",
    title="Metadata is not a mapping",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="The specification wants keys and values; an inline JSON object counts.",
    fix='Write indented "key: value" lines under metadata.',
    scope="skill",
    flags=[with_fields(metadata="version 1"), with_fields(metadata="[a, b]")],
    allows=[
        with_fields(metadata='{"openclaw":{"requires":{"bins":["curl"]}}}'),
        with_fields(metadata="'{\"a\": 1}'"),
    ],
)
def metadata_shape(skill: Skill) -> Iterator[Match]:
    value = skill.manifest.fields.get("metadata")
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = ""
    if not isinstance(value, dict | None):
        yield at_field(skill, "metadata", "It is a list or plain text.")


@rule(
    code="STR-018",
    title="Reserved word in the name",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="Anthropic's platform refuses a skill whose name holds its company's or its model's name.",
    fix="Name the skill for what it does.",
    scope="skill",
    flags=[with_fields(name="claude-helper")],
    allows=[with_fields(name="cloud-helper")],
)
def reserved_name(skill: Skill) -> Iterator[Match]:
    for word in ("anthropic", "claude"):
        if word in skill.manifest.text_of("name").lower():
            yield at_field(skill, "name", f'The name holds "{word}".')


@rule(
    code="STR-019",
    title="Tag in the description",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="Descriptions are placed inside XML in the system prompt, and some platforms refuse tags in them.",
    fix="Remove the angle brackets.",
    scope="skill",
    flags=[with_fields(description="Counts the words in a <file> when asked.")],
    allows=[with_fields(description="Counts words when size < 5 MB and lines > 2.")],
)
def tag_in_description(skill: Skill) -> Iterator[Match]:
    if tag := re.search(r"</?[A-Za-z][^<>]*>", skill.manifest.description):
        yield at_field(skill, "description", f"It holds {tag[0]}.")


@rule(
    code="STR-020",
    title="Description is not in the third person",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why='It becomes part of the system prompt, where "I" and "you" mean someone else.',
    fix='Write "Counts words", not "I can count words".',
    scope="skill",
    flags=[with_fields(description="I can count the words in a file.")],
    allows=[with_fields(description='Counts words. Use when asked "how do I create a count?".')],
)
def personal_description(skill: Skill) -> Iterator[Match]:
    verbs = "can|will|help|am|process|analyze|generate|create|extract|manage"
    unquoted = re.sub(r"\"[^\"]*\"|\B'[^']{0,200}'\B", "", skill.manifest.description)
    if found := re.search(rf"\b(?:I (?:{verbs})|I'm|[Yy]ou (?:can|will|should|may))\b", unquoted):
        yield at_field(skill, "description", f'It says "{found[0]}".')


@rule(
    code="STR-023",
    title="Frontmatter is not valid YAML, or not supported",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    why="Strict loaders reject invalid YAML and drop the skill. Anchors, aliases, tags and complex keys "
    "are valid "
    "but not read by the audit. The other fields are still checked, so it is a warning unless it "
    "leaves hooks or tools unread.",
    fix="Quote the value.",
    scope="skill",
    flags=[
        with_fields(description="Sorts recipes by course: starters and mains."),
        with_fields(license="&mit MIT"),
    ],
    allows=[with_fields(description='"Sorts recipes by course: starters and mains."')],
)
def invalid_yaml(skill: Skill) -> Iterator[Match]:
    for file in skill.files:
        if file.role is not Role.PROMPT or file.name.endswith(".toml"):
            continue
        header = file.frontmatter
        if not header.has_frontmatter and not file.is_manifest and _hides_grants(file):
            yield Match(file, 0, "Its --- lines do not stand alone, so its hooks or tools were not read.")
        for error in header.errors:
            if re.match("it (?:nests deeper|is longer) than", str(error)):
                continue  # STR-022 names it
            # Agents are lenient with a command's frontmatter, so there only what it hides matters.
            if (hides := _hides_grants(file)) or file.is_manifest:
                verdict = (
                    "The audit cannot read this"
                    if "not supported" in str(error)
                    else "Strict loaders reject this"
                )
                offset, severity = file.line_starts[error.line - 1], None if hides else Severity.WARNING
                yield Match(file, offset, f"{verdict}: {error}.", severity=severity, fix=error.fix)


def _hides_grants(file: SkillFile) -> bool:
    header = file.frontmatter
    text = file.text[: header.body_offset]
    if not header.has_frontmatter and file.text.lstrip().startswith("---"):
        text = file.text.lstrip()[3:].partition("---")[0]
    return any(
        key not in header.fields
        and re.search(rf"(?m)(?:^|[{{,?])[ \t]{{0,80}}\W?{key}\W?[ \t]*(?::|$)", text)
        for key in ("hooks", "allowed-tools", "mcpServers")
    )


@rule(
    code="STR-024",
    title="Unknown frontmatter field",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="Agents ignore a field that is neither in the specification nor a vendor's. One that looks like a "
    "misspelling is a finding; any other is of low confidence.",
    fix="Correct the spelling, or move it under metadata.",
    scope="skill",
    flags=[with_fields(allowed_tool="Read"), with_fields(colour="blue")],
    allows=[with_fields(version="1.0", argument_hint="[file]", user_invocable="false")],
)
def unknown_field(skill: Skill) -> Iterator[Match]:
    known = (*_SPECIFIED, *_VENDOR_FIELDS)
    for key in skill.manifest.fields:
        if key not in known:
            from difflib import get_close_matches

            near = get_close_matches(key[:64].lower(), known, n=1, cutoff=0.85)
            match = at_field(
                skill, key, f'Did you mean "{near[0]}"?' if near else f'No agent is known to read "{key}".'
            )
            yield match._replace(subject=key) if near else match._replace(confidence=Confidence.LOW)


@rule(
    code="STR-032",
    title="A comment cuts a field short",
    severity=Severity.WARNING,
    kind=FindingKind.DEFECT,
    why="In YAML, a # after a space starts a comment, so the agent never sees the rest of the line.",
    fix="Put the value in quotes.",
    flags=[with_fields(description="Drafts the weekly summary for the #garden channel.")],
    allows=[
        with_fields(description="Counts the words in a C# file when asked."),
        with_fields(description='"Drafts the weekly summary for the #garden channel."'),
        with_fields(description="Counts the words in a text file. # Keep this short."),
    ],
)
def cut_by_comment(file: SkillFile) -> Iterator[Match]:
    if file.role is not Role.PROMPT or "#" not in file.text[: file.frontmatter.body_offset]:
        return
    for key in ("description", "when_to_use", "compatibility"):
        start = file.frontmatter.offsets.get(key, -1)
        entry = re.compile(r"[^:\n]*:\s*(?![\s\"'|>\[{#])((?:.|\n(?=[ \t]))*?)(?<=\s)#(.*)")
        found = entry.match(file.text, start, file.frontmatter.body_offset) if start >= 0 else None
        if (
            not found
            or not (kept := file.frontmatter.text_of(key))
            or kept.endswith(found[2].strip() or "\n")
        ):
            continue
        is_remark = found[2][:1] in " " and (
            kept.endswith((".", "!", "?")) or found[1].rstrip(" \t").endswith("\n")
        )
        if not is_remark:
            yield Match(file, found.end(1), f'YAML keeps "{kept[-200:]}" and drops "#{found[2][:200]}".', key)
