"""`skill-eval report`: one grade from the audit and the functional and trigger results."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from skill_eval.audit.engine import AuditOptions, audit_skill
from skill_eval.commands import functional, trigger
from skill_eval.commands.shared.batch import run_each
from skill_eval.commands.shared.member import current_member
from skill_eval.commands.shared.messages import command, print_error
from skill_eval.commands.shared.publishing import (
    choose_destination,
    explain_if_incomplete,
    publish,
    store_if_possible,
)
from skill_eval.commands.shared.session import Session, open_session
from skill_eval.commands.shared.show_hint import show_first_failure
from skill_eval.commands.shared.trial_flags import add_trial_arguments, common_arguments
from skill_eval.core import storage
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.activation import TriggerResult, measure_activation
from skill_eval.evals.bench import stored
from skill_eval.evals.cases import NothingChosen
from skill_eval.evals.lift import FunctionalResult, measure_lift
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.overall import Absent, NotRun, OverallResult, Section
from skill_eval.evals.study import Study
from skill_eval.evals.suites.finding import suite_for
from skill_eval.report.output import FINDING_FORMATS
from skill_eval.report.results.functional import Functional
from skill_eval.report.results.overall import Overall
from skill_eval.report.results.trigger import Trigger

RESULT_FILE = "evals/report.json"

_Planned = Study | Absent | NotRun
_NOT_CHOSEN = Absent("this is a partial run, and --case or --tag chose none of it")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder, or a folder of skills")
    for part in ("audit", "functional", "trigger"):
        parser.add_argument(f"--skip-{part}", action="store_true", help=f"leave the {part} part out")
    parser.add_argument("--include-all", action="store_true", help="as for `audit`")
    parser.add_argument(
        "--runs-functional", type=int, default=1, metavar="N", help="repeats of each case (default: 1)"
    )
    parser.add_argument(
        "--runs-trigger", type=int, default=3, metavar="N", help="repeats of each query (default: 3)"
    )
    parser.add_argument(
        "--include-bench", action="store_true", help="show the stored result of `bench` beside the grade"
    )
    parser.add_argument("--bench-result", metavar="FILE", help="the same, from FILE and not evals/bench.json")
    add_trial_arguments(parser, output="evals/report.json", timeout=120, formats=FINDING_FORMATS)


def run(args: argparse.Namespace) -> int:
    def suite_of(skill: Path) -> Path:
        cases, queries = suite_for(skill, "cases"), suite_for(skill, "queries")
        return cases if args.skip_trigger or (cases.exists() and not args.skip_functional) else queries

    return run_each(args, _run_one, suite_of if args.skip_audit else None, is_report=True)


def _run_one(args: argparse.Namespace) -> int:
    return run_unified_report(
        args.skill_path,
        include_audit=not args.skip_audit,
        include_functional=not args.skip_functional,
        include_trigger=not args.skip_trigger,
        include_all=args.include_all,
        runs_functional=args.runs_functional,
        runs_trigger=args.runs_trigger,
        include_bench=args.include_bench,
        bench_path=args.bench_result,
        **common_arguments(args),
    )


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
    cases, queries = suite_for(skill_dir, "cases"), suite_for(skill_dir, "queries")
    withheld = [where.stored, where.rendered, bench_file, cases, queries]
    with open_session(skill_dir, agent, timeout, options, withheld) as session:
        bench = (
            stored.result_for(session.stage(skill_dir), bench_file) if include_bench or bench_path else None
        )
        planned: dict[str, _Planned] = {}
        if include_functional:
            planned["functional"] = _plan(
                skill_dir,
                cases,
                lambda path: functional.functional_study(session, skill_dir, path, runs_functional),
            )
        if include_trigger:
            planned["trigger"] = _plan(
                skill_dir,
                queries,
                lambda path: trigger.query_study(session, skill_dir, path, runs_trigger),
            )
        if _NOT_CHOSEN in planned.values() and all(isinstance(part, Absent) for part in planned.values()):
            hint = "--dry-run without them lists the cases and the queries."
            raise NothingChosen(f"--case and --tag match no case or query of {skill_dir}.", hint)
        if not include_audit and all(isinstance(part, Absent) for part in planned.values()):
            raise SkillEvalError("there is nothing to report: every part is skipped or has no eval file.")
        if member := current_member():
            member.is_idle = all(isinstance(part, Absent) for part in planned.values())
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
    parts = [section.result for section in sections]
    live = [part for part in parts if isinstance(part, (FunctionalResult, TriggerResult))]
    hint = show_first_failure(
        skill_dir, (trial for part in live for trial in part.failing_trials), agent, options
    )
    partial = _NOT_CHOSEN in planned.values() or any(part.info.left_out for part in live)
    publish(Overall(result).with_next_step(hint), where, output_path, result.complete, partial)
    if format != "text":  # whoever reads the log does not see a document that went to a file
        for reason in dict.fromkeys(part.error for part in parts if isinstance(part, NotRun)):
            print_error(SkillEvalError(reason))
    explain_if_incomplete([part.info for part in live])
    if result.failed:
        return 1
    return 0 if result.complete else 2


def _plan(skill_dir: Path, path: Path, build: Callable[[Path], Study]) -> _Planned:
    if not path.exists() and not path.is_symlink():
        return Absent(f"{path.relative_to(skill_dir).as_posix()} not found")
    try:
        return build(path)
    except NothingChosen:
        return _NOT_CHOSEN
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
    if part.kind == "functional":
        lift = measure_lift(part, trials, info)
        store_if_possible(
            Functional(lift), skill_dir / functional.RESULT_FILE, info.complete, bool(info.left_out)
        )
        return lift
    activation = measure_activation(part, trials, info)
    store_if_possible(
        Trigger(activation), skill_dir / trigger.RESULT_FILE, info.complete, bool(info.left_out)
    )
    return activation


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
