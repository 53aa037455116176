"""What makes a skill, or a set of skills, work badly."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skill_eval.audit.fields import at_field, with_fields
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Pattern
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.manifest import MANIFEST

Summaries = Sequence[tuple[str, str, str]]
_LINK = Pattern(r"\]\((?P<target>[\w./%-]{1,200}\.\w{1,6})(?:#[^)\s]{0,100})?\)", "](", exact_case=True)
_DESCRIPTION_TOKENS = 200
_ALIKE = 0.7
_RARE_WORDS = 6
_RIVALS_PER_WORD = 20


@rule(
    code="QUAL-001",
    title="Broken link to a bundled file",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="The agent is sent to a file that the skill does not hold, and will guess at its content.",
    fix="Add the file, or correct the link and its letter case.",
    scope="skill",
    flags=["See [the guide](references/guide.md)."],
    allows=[
        "Write the totals to `totals.md`.",
        "See [this page](SKILL.md#top).",
        "```\n[guide](guide.md)\n```",
    ],
)
def broken_link(skill: Skill) -> Iterator[Match]:
    unlisted = tuple(entry.path for entry in skill.skipped if not entry.binary and "." not in entry.path[1:])
    for file in skill.files:
        if not (
            file.is_manifest or (file.language is Language.MARKDOWN and file.path.startswith("references/"))
        ):
            continue
        for link in file.find(_LINK):
            target = link["target"].replace("%20", " ")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), target))
            if path in skill.paths or target in skill.paths or path.startswith(("../", "/", *unlisted[:50])):
                continue
            if not file.fence_at(link.start()) and file.before(link.start()).count("`") % 2 == 0:
                yield Match(file, link.start(), f"There is no {path}.")


@rule(
    code="QUAL-002",
    title="The description takes much context",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    owasp=Owasp.DENIAL_OF_SERVICE,
    why="Every description is loaded in every conversation, used or not. The specification budgets about 100 "
    f"tokens; this fires past {_DESCRIPTION_TOKENS}, at four characters each.",
    fix="Keep what the skill does and when to use it; move the rest into the body.",
    scope="skill",
    flags=[with_fields(description="Counts words. " * 65)],
    allows=[with_fields(description="Counts words. " * 50)],
)
def costly_description(skill: Skill) -> Iterator[Match]:
    tokens = (len(skill.manifest.description) + len(skill.manifest.text_of("when_to_use"))) // 4
    if tokens > _DESCRIPTION_TOKENS:
        yield at_field(skill, "description", f"It costs about {tokens} tokens in every conversation.")


def _sibling(name: str, description: str) -> dict[str, str]:
    return {f"../other/{MANIFEST}": with_fields(name=name, description=description)[MANIFEST]}


@rule(
    code="QUAL-003",
    title="Another skill has this name",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why="Installed together, one of them hides the other.",
    fix="Rename one of them.",
    scope="set",
    flags=[_sibling("demo", "Draws a chart from a table.")],
    allows=[_sibling("other", "Draws a chart from a table.")],
)
def duplicate_name(skills: Summaries) -> Iterator[tuple[int, Match]]:
    bearers = defaultdict(list)
    for index, (_, name, _) in enumerate(skills):
        bearers[name.lower()].append(index)
    for name, indexes in bearers.items():
        for index in indexes if name and len(indexes) > 1 else ():
            other = indexes[index == indexes[0]]
            yield index, Match(MANIFEST, None, f"{skills[other][0]} has it too.")


@rule(
    code="QUAL-004",
    title="Description competes with another skill's",
    severity=Severity.INFO,
    kind=FindingKind.DEFECT,
    why=f"Descriptions that share {_ALIKE:.0%} of their words leave the agent to choose between them by "
    f"chance.",
    fix="Say in each what sets it apart, and check with `skill-eval trigger --with`.",
    scope="set",
    flags=[_sibling("other", "Counts the words in a text file when it is asked.")],
    allows=[_sibling("other", "Draws a chart from a table when asked.")],
)
def competing_descriptions(skills: Summaries) -> Iterator[tuple[int, Match]]:
    """Alike texts share one of their rarest words, so each is compared with a bounded number of others."""
    frequency = Counter(word for _, _, description in skills for word in _words(description))
    holders: dict[str, list[int]] = defaultdict(list)
    rivals: dict[int, int] = {}
    for index, (_, name, description) in enumerate(skills):
        words = _words(description)
        rare = sorted(
            (word for word in words if frequency[word] > 1), key=lambda word: (frequency[word], word)
        )
        shared = Counter(other for word in rare[:_RARE_WORDS] for other in holders[word][-_RIVALS_PER_WORD:])
        for other in [other for other, _ in shared.most_common() if skills[other][1] != name][:3]:
            theirs = _words(skills[other][2])
            if len(words & theirs) >= _ALIKE * len(words | theirs):
                rivals.setdefault(index, other)
                rivals.setdefault(other, index)
        for word in rare[:_RARE_WORDS]:
            holders[word].append(index)
    for index, other in rivals.items():
        yield (
            index,
            Match(MANIFEST, None, f"It is much like that of {skills[other][1]} ({skills[other][0]})."),
        )


def _words(description: str) -> set[str]:
    return set(re.findall(r"\w{3,}", description.lower()))
