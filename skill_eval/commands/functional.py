"""`skill-eval functional`: run each case with and without the skill."""

from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.commands.shared.batch import run_each
from skill_eval.commands.shared.messages import command
from skill_eval.commands.shared.publishing import choose_destination, exit_code, publish
from skill_eval.commands.shared.session import Session, open_session
from skill_eval.commands.shared.show_hint import show_first_failure
from skill_eval.commands.shared.trial_flags import add_case_arguments, add_trial_arguments, common_arguments
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.evals.cases import load_cases
from skill_eval.evals.lift import measure_lift
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.study import WITH_SKILL, WITHOUT_SKILL, Study, case_study
from skill_eval.evals.suites.finding import suite_for
from skill_eval.report.results.functional import Functional

RESULT_FILE = "evals/benchmark.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder, or a folder of skills")
    add_case_arguments(parser, whose="its")
    add_trial_arguments(parser, output="evals/benchmark.json", timeout=120)


def run(args: argparse.Namespace) -> int:
    return run_each(args, _run_one, lambda skill: absolute(args.evals or suite_for(skill, "cases")))


def _run_one(args: argparse.Namespace) -> int:
    return run_functional_eval(args.skill_path, args.evals, args.runs, **common_arguments(args))


@command
def run_functional_eval(
    skill_path: str | Path,
    evals_path: str | Path | None = None,
    runs_per_eval: int = 1,
    format: str = "text",
    output_path: str | Path | None = None,
    dry_run: bool = False,
    timeout: float = 120,
    agent: str = "claude",
    *,
    options: TrialOptions | None = None,
) -> int:
    """Return 0 for a pass, 1 for a failure, and 2 for bad input or an incomplete run."""
    skill_dir = skill_folder(skill_path)
    cases_file = absolute(evals_path or suite_for(skill_dir, "cases", or_its_plugins=True))
    where = choose_destination(format, output_path, skill_dir / RESULT_FILE)
    with open_session(
        skill_dir, agent, timeout, options, [cases_file, where.stored, where.rendered]
    ) as session:
        study = functional_study(session, skill_dir, cases_file, runs_per_eval)
        if dry_run:
            session.print_plan(study)
            return 0
        result = measure_lift(study, *session.run(study))
    hint = show_first_failure(skill_dir, result.failing_trials, agent, options)
    publish(
        Functional(result).with_next_step(hint),
        where,
        output_path,
        result.info.complete,
        bool(result.info.left_out),
    )
    return exit_code(result.info, result.passed)


def functional_study(session: Session, skill_dir: Path, cases_file: Path, runs: int) -> Study:
    skill = session.stage(skill_dir)
    options = session.engine.options
    suite = load_cases(cases_file, skill_dir).part(options.tag, options.case)
    return case_study("functional", {WITH_SKILL: (skill,), WITHOUT_SKILL: ()}, suite, runs, session.stager)
