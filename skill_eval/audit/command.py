"""The `audit` command."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from skill_eval.audit.batch import audit_each, matches_among
from skill_eval.audit.config import load_config
from skill_eval.audit.engine import AuditOptions, unaudited
from skill_eval.core.safe_text import printable
from skill_eval.errors import SkillEvalError, command, print_error
from skill_eval.report.audit_output import AuditView, write_audits
from skill_eval.report.terminal import show_progress
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.sources import open_source


class Reviewer(NamedTuple):
    agent: str
    model: str | None
    timeout: float


@command
def run_audits(
    names: Sequence[str],
    options: AuditOptions,
    view: AuditView,
    jobs: int = 0,
    reviewer: Reviewer | None = None,
) -> int:
    if options.config:
        load_config(options.config)  # a slip in the reviewer's policy is one error, not one for each skill
    exit_codes = {0}

    def gated(reports: Iterator[AuditReport]) -> Iterator[AuditReport]:
        for report in reports:
            exit_codes.add(report.exit_code(view.fail_on_warning))
            if report.error:
                print_error(SkillEvalError(report.findings[0].detail, report.findings[0].fix or ""))
            yield report

    with ExitStack() as cleanup:
        targets, unopened = _open_all(names, cleanup)
        write_audits(gated(_reports(targets, unopened, options, jobs, reviewer)), view)
    return max(exit_codes)


def _open_all(names: Sequence[str], cleanup: ExitStack) -> tuple[list[Target], list[AuditReport]]:
    targets: dict[str, Target] = {}
    unopened = []
    for name in dict.fromkeys(names):
        try:
            source = open_source(name, cleanup)
        except SkillEvalError as error:
            unopened.append(unaudited(name, error))
            continue
        targets |= {target.label: target for target in source.targets}
        if source.files_outside:
            note = f"note: {source.files_outside:,} file(s) in {name} belong to no skill and were not read."
            print(printable(note), file=sys.stderr)
    return list(targets.values()), unopened


def _reports(
    targets: list[Target],
    unopened: list[AuditReport],
    options: AuditOptions,
    jobs: int,
    reviewer: Reviewer | None,
) -> Iterator[AuditReport]:
    extras = matches_among(targets)
    if reviewer:
        from skill_eval.grading.review import review_each

        for extra, opinions in zip(extras, review_each(targets, options, *reviewer), strict=True):
            extra.extend(opinions)
    for done, report in enumerate(audit_each(targets, options, extras, jobs), 1):
        show_progress("")
        yield report
        if done < len(targets):
            sys.stdout.flush()
            show_progress(f"audited {done:,} of {len(targets):,} skills")
    yield from unopened
