"""`skill-eval compare`: run the same cases with each of two skills."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from skill_eval.commands.shared.messages import command, warn
from skill_eval.commands.shared.publishing import choose_destination, exit_code
from skill_eval.commands.shared.session import open_session
from skill_eval.commands.shared.trial_flags import add_case_arguments, add_trial_arguments, common_arguments
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.evals.cases import load_cases
from skill_eval.evals.comparison import measure_comparison
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.study import SKILL_A, SKILL_B, case_study
from skill_eval.evals.suites.finding import suite_for
from skill_eval.report.results.compare import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_a", metavar="A", help="the first skill's folder")
    parser.add_argument("skill_b", metavar="B", help="the second skill's folder")
    add_case_arguments(parser, whose="A's")
    add_trial_arguments(parser, output="nowhere", timeout=120)


def run(args: argparse.Namespace) -> int:
    if len(getattr(args, "agents", ())) > 1:
        warn(f"compare takes one --agent, and runs only on the last, {args.agent}")
    return run_compare(args.skill_a, args.skill_b, args.evals, args.runs, **common_arguments(args))


@command
def run_compare(
    skill_a_path: str | Path,
    skill_b_path: str | Path,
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
    """Return 0 whoever wins, and 2 for bad input or an incomplete run."""
    a, b = skill_folder(skill_a_path), skill_folder(skill_b_path)
    cases_file = absolute(evals_path or suite_for(a, "cases", or_its_plugins=True))
    where = choose_destination(format, output_path, None)
    with open_session(a, agent, timeout, options, [cases_file, where.stored, where.rendered]) as session:
        conditions = {SKILL_A: (session.stage(a),), SKILL_B: (session.stage(b),)}
        owner = b if Path(os.path.realpath(cases_file)).is_relative_to(b / "evals") else a
        suite = load_cases(cases_file, owner).tagged(session.engine.options.tag)
        study = case_study("compare", conditions, suite, runs_per_eval, session.stager)
        if dry_run:
            session.print_plan(study)
            return 0
        result = measure_comparison(study, *session.run(study))
    where.publish(Comparison(result))
    return exit_code(result.info, passed=True)
