"""Assertions: their language, the exact checks, check scripts and the model judge."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.errors import SkillEvalError
from skill_eval.eval_schemas import AssertionResult


def grade_output(
    output: str, assertions: Sequence[str], timeout: int = 60
) -> tuple[list[AssertionResult], float]:
    """Grade a text, with Claude Code as the judge. Raises `SkillEvalError` if no verdict can be reached."""
    from skill_eval.evals.calls import AgentCalls, Halted
    from skill_eval.evals.options import TrialOptions
    from skill_eval.grading.grader import Grader, pass_rate
    from skill_eval.grading.work import GradingError, Work

    calls = AgentCalls("claude", TrialOptions())
    grader = Grader(lambda question: calls.judge(question, timeout))
    try:
        results = grader.grade(Work(output), assertions, {})
    except (GradingError, Halted) as error:
        raise SkillEvalError(str(error)) from error
    return results, pass_rate(results)
