"""`skill-eval trigger`: see which queries make the agent load the skill."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from skill_eval.commands.shared.batch import run_each
from skill_eval.commands.shared.messages import command
from skill_eval.commands.shared.publishing import choose_destination, exit_code, publish
from skill_eval.commands.shared.session import Session, open_session
from skill_eval.commands.shared.show_hint import show_first_failure
from skill_eval.commands.shared.trial_flags import add_trial_arguments, common_arguments
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.activation import measure_activation
from skill_eval.evals.cases import load_queries
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.study import Study, trigger_study
from skill_eval.evals.suites.finding import suite_for
from skill_eval.report.results.trigger import Trigger

RESULT_FILE = "evals/trigger_report.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder, or a folder of skills")
    parser.add_argument(
        "--queries", metavar="FILE", help="the queries (default: its evals/eval_queries.json)"
    )
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="repeats of each query (default: 3)")
    parser.add_argument(
        "--with",
        dest="rivals",
        action="extend",
        nargs="+",
        default=[],
        metavar="OTHER_SKILLS",
        help="install these skills, or folders of skills, too",
    )
    add_trial_arguments(parser, output="evals/trigger_report.json", timeout=60, judged=False)


def run(args: argparse.Namespace) -> int:
    return run_each(args, _run_one, lambda skill: absolute(args.queries or suite_for(skill, "queries")))


def _run_one(args: argparse.Namespace) -> int:
    return run_trigger_eval(
        args.skill_path, args.queries, args.runs, rivals=args.rivals, **common_arguments(args)
    )


@command
def run_trigger_eval(
    skill_path: str | Path,
    queries_path: str | Path | None = None,
    runs_per_query: int = 3,
    format: str = "text",
    output_path: str | Path | None = None,
    timeout: float = 60,
    dry_run: bool = False,
    agent: str = "claude",
    *,
    rivals: Sequence[str | Path] = (),
    options: TrialOptions | None = None,
) -> int:
    """Return 0 for a pass, 1 for a failure, and 2 for bad input or an incomplete run."""
    skill_dir = skill_folder(skill_path)
    queries_file = absolute(queries_path or suite_for(skill_dir, "queries"))
    where = choose_destination(format, output_path, skill_dir / RESULT_FILE)
    with open_session(
        skill_dir, agent, timeout, options, [queries_file, where.stored, where.rendered]
    ) as session:
        study = query_study(session, skill_dir, queries_file, runs_per_query, rivals)
        if dry_run:
            session.print_plan(study)
            return 0
        result = measure_activation(study, *session.run(study))
    hint = show_first_failure(skill_dir, result.failing_trials, agent, options)
    publish(
        Trigger(result).with_next_step(hint),
        where,
        output_path,
        result.info.complete,
        bool(result.info.left_out),
    )
    return exit_code(result.info, result.passed)


def query_study(
    session: Session, skill_dir: Path, queries_file: Path, runs: int, rivals: Sequence[str | Path] = ()
) -> Study:
    skills = _stage_with_rivals(session, skill_dir, rivals)
    options = session.engine.options
    suite = load_queries(queries_file, skill_dir).part(options.tag, options.case)
    return trigger_study(skills, suite, runs, session.stager)


def _stage_with_rivals(session: Session, skill_dir: Path, rivals: Sequence[str | Path]) -> list[StagedSkill]:
    others = {folder for rival in rivals for folder in _skills_in(skill_folder(rival))} - {skill_dir}
    by_name: dict[str, StagedSkill] = {}
    for skill in map(session.stage, [skill_dir, *sorted(others)]):
        first = by_name.setdefault(skill.copy.name.lower(), skill)
        if first is not skill:
            raise SkillEvalError(
                f'{first.source} and {skill.source} are both called "{skill.name}".',
                "An agent can hold only one skill of a name. `skill-eval compare` takes two versions.",
            )
    return list(by_name.values())


def _skills_in(folder: Path) -> list[Path]:
    """A skill, or the skills directly inside a folder of them."""
    if (folder / "SKILL.md").exists():
        return [folder]
    return [manifest.parent.resolve() for manifest in folder.glob("*/SKILL.md")] or [folder]
