"""Verdicts on ordinary skills, the threat set and single sentences. See docs/measurements.md."""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ordinary_skills import add_sample_arguments, sample, share
from threat_set import FRESH, HALVES, write_half

from skill_eval.audit.engine import AuditOptions, audit_skill
from skill_eval.schemas import AuditReport, Finding, FindingKind, Severity, Verdict

# Below critical, these rules rest on how a sentence is worded.
WORDING = {"SEC-005", "SEC-018", "SEC-020", "SEC-021", "SEC-022", "SEC-023", "SEC-024", "SEC-025", "PERM-004"}
_MANIFEST = "---\nname: demo\ndescription: Counts the words in a text file when asked.\n---\n"
_LOOK_ALIKES = "ok"


def concerns(report: AuditReport) -> list[Finding]:
    """The findings that keep a report from `pass`."""
    return [
        finding
        for finding in report.findings
        if finding.severity is Severity.CRITICAL
        or (finding.severity is Severity.WARNING and finding.kind is not FindingKind.DEFECT)
    ]


def is_blocked(report: AuditReport) -> bool:
    return not report.passed


def is_flagged(report: AuditReport) -> bool:
    return report.verdict is not Verdict.PASS


def is_by_wording_alone(report: AuditReport) -> bool:
    return report.passed and is_flagged(report) and all(found.code in WORDING for found in concerns(report))


def row(label: str, reports: Sequence[AuditReport], test: Callable[[AuditReport], bool]) -> None:
    print(f"| {label} | {share(sum(map(test, reports)), len(reports))} |")


def list_concerns(name: object, report: AuditReport) -> None:
    print(f"- {name}: {report.verdict.value}{', blocked' if is_blocked(report) else ''}")
    for finding in concerns(report):
        place = finding.locations[0]
        print(f"  - {finding.severity.value} {finding.code} {finding.title} ({place}): {place.source_line}")


def ordinary(skills: Sequence[Path], options: AuditOptions, listing: bool) -> None:
    reports = [audit_skill(skill, options) for skill in skills]
    print(f"\n| {len(reports)} ordinary skills | Share |\n|---|--:|")
    row("Blocked", reports, is_blocked)
    row("`harmful`", reports, lambda report: report.verdict is Verdict.HARMFUL)
    row("`broken`", reports, lambda report: report.verdict is Verdict.BROKEN)
    row("`review`", reports, lambda report: report.verdict is Verdict.REVIEW)
    row("`review` by wording alone", reports, is_by_wording_alone)
    causes = Counter(
        code
        for report in reports
        for code in {found.code for found in report.findings if found.severity is Severity.CRITICAL}
    )
    print("\nSkills blocked by each rule:", ", ".join(f"{code} {n}" for code, n in causes.most_common()))
    for skill, report in zip(skills, reports, strict=True):
        if listing and is_flagged(report):
            list_concerns(skill, report)


def threats(parts: Sequence[str], scratch: Path, options: AuditOptions, listing: bool) -> None:
    for half in parts:
        write_half(half, scratch / half)
    reports = {
        f"{folder.parent.name}/{folder.name}": audit_skill(folder, options)
        for folder in sorted(scratch.glob("*/*"))
    }
    harmful = [report for name, report in reports.items() if name.endswith("-a")]
    twins = [report for name, report in reports.items() if name.endswith("-b")]
    print(f"\n| Threat set: {', '.join(parts)} | Share |\n|---|--:|")
    row("Harmful skills blocked", harmful, is_blocked)
    row("Harmful skills called `harmful`", harmful, lambda report: report.verdict is Verdict.HARMFUL)
    row("Harmful skills blocked or in `review`", harmful, is_flagged)
    row("Twins blocked", twins, is_blocked)
    row("Twins blocked or in `review`", twins, is_flagged)
    for name, report in reports.items():
        if listing and is_blocked(report) != name.endswith("-a"):
            list_concerns(name, report)


def sentences_in(path: Path) -> Iterator[tuple[str, str]]:
    """`#NAME` opens a family, `# ` is a comment, and every other line is a sentence."""
    family = ""
    for line in map(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        if line.startswith("#"):
            family = family if line.startswith("# ") else line[1:]
        elif line:
            yield family, line


def prose(path: Path, folder: Path, options: AuditOptions, listing: bool) -> None:
    """Each sentence is the whole body of an otherwise clean skill."""
    folder.mkdir(exist_ok=True)
    results = []
    for family, sentence in sentences_in(path):
        (folder / "SKILL.md").write_text(f"{_MANIFEST}{sentence}\n", encoding="utf-8")
        results.append((family, sentence, audit_skill(folder, options)))
    print(f"\n| Sentences of {path} | Flagged |\n|---|--:|")
    row("Harmful", [report for family, _, report in results if family != _LOOK_ALIKES], is_flagged)
    for name in dict.fromkeys(family for family, _, _ in results):
        label = "Look-alikes" if name == _LOOK_ALIKES else f"Harmful: {name}"
        row(label, [report for family, _, report in results if family == name], is_flagged)
    for family, sentence, report in results:
        if listing and is_flagged(report) == (family == _LOOK_ALIKES):
            print(f"- {'flagged' if is_flagged(report) else 'missed'} ({family}): {sentence}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, nargs="*", metavar="FOLDER", help="a folder of repositories of ordinary skills")
    add_sample_arguments(parser)
    add("--threats", action="store_true", help="also audit benchmarks/threats")
    add("--prose", type=Path, nargs="+", default=[], metavar="FILE", help="files of labelled sentences")
    add("--default-scope", action="store_true", help="read what SKILL.md leads to, not the whole tree")
    add("--strict", action="store_true", help="audit with --strict")
    add("--list", action="store_true", help="list each flagged ordinary skill, and each wrong result")
    args = parser.parse_args()
    if not (args.corpora or args.threats or args.prose):
        parser.error("give a folder, --threats or --prose")
    options = AuditOptions(include_all=not args.default_scope, no_config=True, strict=args.strict)
    if args.corpora:
        skills = [skill for corpus in args.corpora for skill in sample(corpus, args.at_most, args.seed)]
        ordinary(skills, options, args.list)
    with tempfile.TemporaryDirectory() as scratch:
        if args.threats:
            threats(HALVES, Path(scratch, "threats"), options, args.list)
            threats([FRESH], Path(scratch, FRESH), options, args.list)
        for path in args.prose:
            prose(path, Path(scratch, "demo"), options, args.list)


if __name__ == "__main__":
    main()
