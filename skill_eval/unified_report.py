"""`skill-eval report`: one grade from the audit and the functional and trigger results."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from skill_eval import functional, trigger
from skill_eval.audit.engine import AuditOptions, audit_skill
from skill_eval.core import storage
from skill_eval.core.paths import skill_folder
from skill_eval.errors import SkillEvalError, command, print_error
from skill_eval.evals.activation import TriggerResult, measure_activation
from skill_eval.evals.bench import stored
from skill_eval.evals.cases import CASES_FILE, QUERIES_FILE, load_queries
from skill_eval.evals.lift import FunctionalResult, measure_lift
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.output import choose_destination, explain_if_incomplete, publish, store_if_possible
from skill_eval.evals.overall import Absent, NotRun, OverallResult, Section, compute_weighted_score
from skill_eval.evals.session import Session, absolute, open_session
from skill_eval.evals.study import Study, trigger_study

__all__ = ["compute_weighted_score", "run_unified_report"]

RESULT_FILE = "evals/report.json"
_RESULT_FILES = {"functional": functional.RESULT_FILE, "trigger": trigger.RESULT_FILE}

_Planned = Study | Absent | NotRun


@command
def run_unified_report(
    skill_path: str | Path,
    format: str = "text",
    output_path: str | Path | None = None,
    include_audit: bool = True,
    include_functional: bool = True,
    include_trigger: bool = True,
    dry_run: bool = False,
    timeout: float = 120,
    agent: str = "claude",
    include_all: bool = False,
    runs_functional: int = 1,
    runs_trigger: int = 3,
    *,
    options: TrialOptions | None = None,
    include_bench: bool = False,
    bench_path: str | Path | None = None,
) -> int:
    """Return 0 for a pass, 1 if a part failed, and otherwise 2 for bad input or an incomplete report."""
    skill_dir = skill_folder(skill_path)
    where = choose_destination(format, output_path, skill_dir / RESULT_FILE, is_report=True)
    bench_file = absolute(bench_path or skill_dir / stored.RESULT_FILE)
    withheld = [where.stored, where.rendered, bench_file]
    with open_session(skill_dir, agent, timeout, options, withheld) as session:
        bench = (
            stored.result_for(session.stage(skill_dir), bench_file) if include_bench or bench_path else None
        )
        planned: dict[str, _Planned] = {}
        if include_functional:
            planned["functional"] = _plan(
                skill_dir,
                CASES_FILE,
                lambda path: functional.functional_study(session.stage(skill_dir), path, runs_functional),
            )
        if include_trigger:
            planned["trigger"] = _plan(
                skill_dir,
                QUERIES_FILE,
                lambda path: trigger_study([session.stage(skill_dir)], load_queries(path), runs_trigger),
            )
        if not include_audit and all(isinstance(part, Absent) for part in planned.values()):
            raise SkillEvalError("there is nothing to report: every part is skipped or has no eval file.")
        sections = []
        if include_audit:
            sections.append(Section("audit", audit_skill(skill_dir, AuditOptions(include_all=include_all))))
        if dry_run:
            return _print_plans(session, sections, planned)
        sections += [Section(name, _run(session, skill_dir, part)) for name, part in planned.items()]

    names = (getattr(section.result, "skill_name", None) for section in sections)
    result = OverallResult(
        next(filter(None, names), skill_dir.name), str(skill_dir), storage.timestamp(), sections, bench
    )
    publish(result, format, where)
    parts = [section.result for section in sections]
    if format != "text":  # whoever reads the log does not see a document that went to a file
        for reason in dict.fromkeys(part.error for part in parts if isinstance(part, NotRun)):
            print_error(SkillEvalError(reason))
    explain_if_incomplete(
        [part.info for part in parts if isinstance(part, (FunctionalResult, TriggerResult))]
    )
    if result.failed:
        return 1
    return 0 if result.complete else 2


def _plan(skill_dir: Path, input_file: str, build: Callable[[Path], Study]) -> _Planned:
    path = skill_dir / input_file
    if not path.exists() and not path.is_symlink():
        return Absent(f"{input_file} not found")
    try:
        return build(path)
    except SkillEvalError as error:
        return NotRun(str(error))


def _run(
    session: Session, skill_dir: Path, part: _Planned
) -> FunctionalResult | TriggerResult | Absent | NotRun:
    if not isinstance(part, Study):
        return part
    if session.engine.calls.halt and not session.engine.options.regrade:
        return NotRun("the run had stopped before this part")
    try:
        trials, info = session.run(part)
    except SkillEvalError as error:
        return NotRun(str(error))
    result = (
        measure_lift(part, trials, info)
        if part.kind == "functional"
        else measure_activation(part, trials, info)
    )
    store_if_possible(result, skill_dir / _RESULT_FILES[part.kind])
    return result


def _print_plans(session: Session, audited: list[Section], planned: dict[str, _Planned]) -> int:
    for section in audited:
        print(f"audit: grade {section.grade}, {'failed' if section.failed else 'passed'}\n")
    for name, part in planned.items():
        if isinstance(part, Study):
            session.print_plan(part)
            print()
        elif isinstance(part, Absent):
            print(f"{name}: skipped, {part.reason}\n")
        else:
            print_error(SkillEvalError(part.error))
    if any(section.failed for section in audited):
        return 1
    return 2 if any(isinstance(part, NotRun) for part in planned.values()) else 0
