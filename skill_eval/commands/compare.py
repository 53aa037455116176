"""`skill-eval compare`: run the same cases with each of two skills, or two versions of one."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from skill_eval.commands.shared.batch import run_each
from skill_eval.commands.shared.earlier import gone_skills
from skill_eval.commands.shared.gate import run_gate
from skill_eval.commands.shared.messages import command
from skill_eval.commands.shared.publishing import choose_destination, exit_code, publish
from skill_eval.commands.shared.session import open_session
from skill_eval.commands.shared.trial_flags import add_case_arguments, add_trial_arguments, common_arguments
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import load_cases
from skill_eval.evals.comparison import measure_comparison
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.study import SKILL_A, SKILL_B, case_study
from skill_eval.evals.suites.finding import suite_for
from skill_eval.history.git_tree import Revision
from skill_eval.report.results.compare import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "skill_a", metavar="A", help="the first skill's folder or, with --against, a folder of skills"
    )
    # With nargs="?", argparse would refuse a flag between A and B.
    parser.add_argument("skill_b", metavar="[B]", help="the second skill's folder").required = False
    parser.add_argument("--against", metavar="GIT_REF", help="compare A with itself at this revision")
    parser.add_argument(
        "--fail-if-worse",
        action="store_true",
        help="exit 1 if re-runs confirm that a case got worse since GIT_REF, or is worse with B than with A",
    )
    parser.add_argument(
        "--queries", metavar="FILE", help="for those two flags, the trigger queries (default: A's own)"
    )
    add_case_arguments(parser, whose="A's")
    add_trial_arguments(parser, output="nowhere", timeout=120)


def run(args: argparse.Namespace) -> int:
    if (args.skill_b is None) == (args.against is None):
        raise SkillEvalError("compare takes either a second skill or --against GIT_REF.")
    if args.queries and args.against is None and not args.fail_if_worse:
        raise SkillEvalError("--queries needs --against or --fail-if-worse.")
    args.skill_path = args.skill_a
    if args.against is None:
        return run_each(args, _run_one, takes_folder=False)
    return run_each(args, _run_one, gone_from=lambda folder: _gone_from(folder, args.against))


def _gone_from(folder: Path, ref: str) -> list[Path]:
    try:
        revision = Revision(folder, ref)
    except SkillEvalError:  # each skill has said so, unless it has a repository of its own
        return []
    gone = (revision.top / place for place in gone_skills(revision))
    return [skill for skill in gone if skill.is_relative_to(folder)]


@command
def _run_one(args: argparse.Namespace) -> int:
    common = common_arguments(args)
    if args.against is None and not args.fail_if_worse:
        return run_compare(args.skill_path, args.skill_b, args.evals, args.runs, **common)
    first = skill_folder(args.skill_path)
    return run_gate(
        first if args.skill_b is None else skill_folder(args.skill_b),
        args.against if args.skill_b is None else first,
        gated=args.fail_if_worse,
        evals_path=args.evals,
        queries_path=args.queries,
        runs=args.runs,
        **common,
    )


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
        chosen = session.engine.options
        suite = load_cases(cases_file, owner).part(chosen.tag, chosen.case)
        study = case_study("compare", conditions, suite, runs_per_eval, session.stager)
        if dry_run:
            session.print_plan(study)
            return 0
        result = measure_comparison(study, *session.run(study))
    publish(Comparison(result), where, output_path, result.info.complete)
    return exit_code(result.info, passed=True)
