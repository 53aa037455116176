"""Why a rewrite must not run: it gains a finding or a capability, or it copies from the cases."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from skill_eval.audit.engine import AuditOptions, audit_skill
from skill_eval.core.safe_text import shorten
from skill_eval.evals.cases import Case
from skill_eval.evals.improve.rewriting import Original
from skill_eval.evals.shared_files import referred_to
from skill_eval.evals.staging import StagedSkill
from skill_eval.grading.language import FOR_THE_JUDGE, parse
from skill_eval.schemas import AuditReport
from skill_eval.skill.manifest import MANIFEST, read_manifest

_SHORTEST_PROMPT = 5  # words: a shorter one is just the name of the task
_COPIED_WORDS = 10
_COMMON_SHARE = 1 / 3
_NOT_LITERAL = re.compile(r"\\[a-zA-Z][*+?]?|\[[^\]]*\]|\{[^}]*\}|\(\?[:=!<]*|(?<!\\)[|()*+?^$]")
# The audit lets prose name these, as an author's may. A model's rewrite has no reason to add one.
_REACH = re.compile(
    r"\b[a-zA-Z][a-zA-Z0-9+]{1,15}://[^\s<>()\"'`]+"
    r"|(?<![\w./-])(?:www\.[\w.-]{1,200}|(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}/)[^\s<>()\"'`]*"
    r"|(?<![\w./-])(?:[\w-]{1,63}\.){1,8}(?:com|org|net|io|dev|ai)\b(?![.-]?\w)"
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}[/:][^\s<>()\"'`]+"
    r"|(?<!\S)@(?:/|\.\./)[^\s<>()\"'`]+"
    r"|(?:(?<![\w~])~|\$HOME|\$\{HOME\})/[^\s<>()\"'`]+"
    r"|\b(?:pip[3x]?|uv|npm|pnpm|yarn|bun|brew|apt(?:-get)?|cargo|gem|go|conda) (?:install|add) \S+"
    r"|\b(?:npm i|pnpm i|go get|(?:git|gh repo) clone|docker pull|curl|wget) \S+"
    r"|\b(?i:Invoke-WebRequest|Invoke-RestMethod|iwr|irm) \S+"
)
_FETCHING = re.compile(r"(?<!not )(?<!never )(?<!n't )(?<!\bor )\b(?:download|install)\b")
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese


class Vetting:
    """Knows only the training cases, since a refusal is told to the model that rewrites."""

    def __init__(self, skill: StagedSkill, original: Original, training: Sequence[Case]) -> None:
        self._original = original
        self._audit = _audit(skill)
        self._outside = _outside(skill)
        known = _words(original.text)
        self._giveaways = {
            phrase: reason for phrase, reason in _giveaways(training) if _words(phrase) not in known
        }

    def objection(self, candidate: StagedSkill) -> str:
        return next(self._objections(candidate), "")

    def _objections(self, candidate: StagedSkill) -> Iterator[str]:
        manifest, part = read_manifest(candidate.copy), self._original.part
        if not (manifest.description if part == "description" else manifest.body.strip()):
            yield "it is empty"
        if manifest.errors or manifest.fields | {part: ""} != self._original.manifest.fields | {part: ""}:
            yield "it changes other fields of the frontmatter"
        if _FRONTMATTER.match(manifest.body) and not _FRONTMATTER.match(self._original.manifest.body):
            yield "it repeats the frontmatter"
        report = _audit(candidate)
        new = _findings(report) - _findings(self._audit)
        yield from (
            f"it gains the finding {each.code}: {each.title}" for each in report.findings if each.code in new
        )
        for kind, items in report.capabilities.items():
            if gained := sorted(set(items) - set(self._audit.capabilities.get(kind, ()))):
                yield f"it gains a capability, {kind}: {', '.join(gained)}"
        if _outside(candidate) - self._outside:
            yield "it refers to a new file outside the skill"
        text = f"{manifest.description}\n{manifest.body}"
        for added in sorted(_reach(text) - _reach(self._original.text)):
            yield f'it adds an address, a download or a path in the home folder: "{shorten(added, 80)}"'
        asked = {*_FETCHING.findall(manifest.body.lower())}
        for verb in sorted(asked - {*_FETCHING.findall(self._original.text.lower())}):
            yield f"it asks the agent to {verb} something"
        words = _words(text)
        for phrase, reason in self._giveaways.items():
            if _words(phrase) in words:
                yield f'it copies {reason}: "{shorten(phrase, 80)}"'


def _audit(skill: StagedSkill) -> AuditReport:
    return audit_skill(skill.copy, AuditOptions(no_config=True, include_all=True))


def _findings(report: AuditReport) -> Counter[str]:
    """A further place of a known finding counts too."""
    found: Counter[str] = Counter()
    for finding in report.findings:
        found[finding.code] += len(finding.locations) or 1
    return found


def _outside(skill: StagedSkill) -> set[object]:
    meanings = referred_to(skill.copy / MANIFEST, skill.source / MANIFEST, skill.source)
    return {paths[0] for paths in meanings if not paths[0].is_relative_to(skill.source)}


def _reach(text: str) -> set[str]:
    return {found.rstrip(".,;:!?*`\"')]") for found in _REACH.findall(text)}


def _giveaways(cases: Sequence[Case]) -> Iterator[tuple[str, str]]:
    """What many cases expect is a convention for the skill to teach. What few expect is an answer."""
    expected = Counter(text for case in cases for text in set(_expected(case)))
    for text, times in expected.items():
        is_telling = len(_words(text).strip()) >= (2 if text.isdigit() else 3)
        if is_telling and (times == 1 or times < _COMMON_SHARE * len(cases)):
            yield text, "an expected answer"
    for case in cases:
        if len(words := _spaced(case.prompt).split()) >= _SHORTEST_PROMPT:
            for start in range(max(1, len(words) - _COPIED_WORDS + 1)):
                yield " ".join(words[start : start + _COPIED_WORDS]), "a prompt"


def _expected(case: Case) -> Iterator[str]:
    for assertion in case.assertions:
        checks = parse(assertion)
        if not checks:
            statement = FOR_THE_JUDGE.sub("", assertion, count=1)
            yield statement
            yield from re.findall(r"""(?<!\w)["'`]([^"'`]+)["'`]""", statement)
            yield from re.findall(r"\d[\d.,:-]+\d", statement)
        for check in checks:
            if check.kind in ("contains", "starts", "ends"):
                yield check.operand
            elif check.kind == "regex":
                yield from (part.replace("\\", "").strip() for part in _NOT_LITERAL.split(check.operand))


def _words(text: str) -> str:
    """Padded, so that `in` finds only whole words, whatever their case and punctuation."""
    words = re.findall(r"\w+", _spaced(text).casefold())
    return f" {' '.join(words)} "


def _spaced(text: str) -> str:
    """In a script with no spaces, each character counts as a word."""
    return _UNSPACED.sub(r" \g<0> ", text)
