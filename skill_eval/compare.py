"""`skill-eval compare`: run the same cases with each of two skills."""

from __future__ import annotations

import os
from pathlib import Path

from skill_eval.core.paths import skill_folder
from skill_eval.errors import command
from skill_eval.evals.cases import CASES_FILE, load_cases
from skill_eval.evals.comparison import measure_comparison
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.output import choose_destination, exit_code, publish
from skill_eval.evals.session import absolute, open_session
from skill_eval.evals.study import SKILL_A, SKILL_B, case_study

__all__ = ["run_compare"]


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
    cases_file = absolute(evals_path or a / CASES_FILE)
    where = choose_destination(format, output_path, None)
    with open_session(a, agent, timeout, options, [cases_file, where.stored, where.rendered]) as session:
        conditions = {SKILL_A: (session.stage(a),), SKILL_B: (session.stage(b),)}
        owner = b if Path(os.path.realpath(cases_file)).is_relative_to(b / "evals") else a
        suite = load_cases(cases_file, owner)
        study = case_study("compare", conditions, suite, runs_per_eval)
        if dry_run:
            session.print_plan(study)
            return 0
        result = measure_comparison(study, *session.run(study))
    publish(result, format, where)
    return exit_code(result.info, passed=True)
