"""`skill-eval show`: print a stored trial."""

from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.core.paths import absolute, skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.recent import StoredRun, choose_case, choose_repeat, last_runs
from skill_eval.evals.store import DEFAULT_FOLDER, TrialStore
from skill_eval.report.output import write
from skill_eval.report.results.show import Shown
from skill_eval.skill.manifest import MANIFEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill_path", metavar="SKILL", help="the skill's folder")
    add(
        "case",
        metavar="CASE",
        nargs="?",
        help="a case's id or a query, or part of it (default: one that failed)",
    )
    add("--run", dest="repeat", type=int, metavar="N", help="which repeat (default: the first that failed)")
    add("--agent", help="the last run on this agent")
    add("--model", help="the last run that was given this --model")
    add("--store", metavar="DIR", help="where trials are kept (default: evals/.trials)")
    add("--format", choices=("text", "markdown", "html"), default="text", help="default: text")
    add("--output", type=Path, metavar="FILE", help="write to FILE in place of standard output")
    add("-v", "--verbose", action="store_true", help="shorten no text, and leave out no step or file")


def run(args: argparse.Namespace) -> int:
    skill = skill_folder(args.skill_path)
    store = TrialStore(absolute(args.store or skill / DEFAULT_FOLDER))
    # Only a store that was named can hold the trials of several skills.
    cases = last_runs(store, skill.name if args.store else None, args.agent, args.model)
    if not cases and not (skill / MANIFEST).exists():
        raise SkillEvalError(f"{skill} has no {MANIFEST}.", "show takes the folder of one skill.")
    if not cases:
        such = "such " if args.agent or args.model else ""
        raise SkillEvalError(
            f"{store.folder} holds no {such}trial of {skill.name}.",
            "Run `skill-eval functional` or `trigger` first. If that had --store, give it here too.",
        )
    case_id = choose_case(cases, args.case)
    listed = cases if args.case is None else {case_id: cases[case_id]}
    found = StoredRun(skill.name, listed, case_id, choose_repeat(cases[case_id], args.repeat), store.contents)
    write([Shown(found, args.verbose)], args.format, args.output)
    return 0
