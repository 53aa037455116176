"""Grading one piece of work: exact checks first, and the judge only for the rest."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.agents.calls import AgentCalls, Halted
from skill_eval.errors import SkillEvalError
from skill_eval.eval_schemas import AssertionResult
from skill_eval.grading.checks import run_check
from skill_eval.grading.judge import Question, ask_judge, build_question
from skill_eval.grading.language import Check, parse
from skill_eval.grading.script import run_script
from skill_eval.grading.work import GradingError, Verdict, Work
from skill_eval.sandbox.workspace import Confinement

Verdicts = MutableMapping[str, AssertionResult]


@dataclass(frozen=True)
class Grader:
    ask_judge: Callable[[Question], list[AssertionResult]]
    judge_name: str = ""
    scripts: Mapping[str, Path] = field(default_factory=dict)  # those that may be run
    timeout: float = 60
    cancel: threading.Event = field(default_factory=threading.Event)
    confinement: Confinement | None = None

    def grade(self, work: Work, assertions: Sequence[str], verdicts: Verdicts) -> list[AssertionResult]:
        """`verdicts` holds what the judge has said of this work before, and gets what it says now."""
        parsed = [(text, parse(text)) for text in assertions]
        results = [self._grade_exactly(text, checks, work) for text, checks in parsed if checks]
        if unasked := unjudged(assertions, self.judge_name, verdicts):
            for result in self.ask_judge(build_question(work, unasked)):
                verdicts[_verdict_key(self.judge_name, result.text)] = result
        judged = [verdicts[_verdict_key(self.judge_name, text)] for text, checks in parsed if not checks]
        return results + judged

    def _grade_exactly(self, text: str, checks: Sequence[Check], work: Work) -> AssertionResult:
        method = "script" if any(check.kind == "script" for check in checks) else "deterministic"
        failures = []
        for check in checks:
            verdict = self._run(check, work)
            if verdict.passed:
                return AssertionResult(text, True, verdict.evidence, method)
            failures.append(verdict.evidence)
        return AssertionResult(text, False, "; ".join(failures), method)

    def _run(self, check: Check, work: Work) -> Verdict:
        if check.kind != "script":
            return run_check(check, work)
        if check.subject not in self.scripts:
            raise GradingError(f"the check script {check.subject} may not be run here.")
        return run_script(self.scripts[check.subject], work, self.timeout, self.cancel, self.confinement)


def grade_output(
    output: str, assertions: Sequence[str], timeout: int = 60
) -> tuple[list[AssertionResult], float]:
    """Grade a text, with Claude Code as the judge. Raises `SkillEvalError` if no verdict can be reached."""
    calls = AgentCalls("claude")
    grader = Grader(lambda question: ask_judge(calls, question, timeout))
    try:
        results = grader.grade(Work(output), assertions, {})
    except (GradingError, Halted) as error:
        raise SkillEvalError(str(error)) from error
    return results, pass_rate(results)


def unjudged(assertions: Sequence[str], judge_name: str, verdicts: Verdicts) -> list[str]:
    """The assertions that need a call to the judge."""
    return [
        text
        for text in dict.fromkeys(assertions)
        if not parse(text) and _verdict_key(judge_name, text) not in verdicts
    ]


def pass_rate(results: Sequence[AssertionResult], weights: Mapping[str, float] | None = None) -> float:
    """An assertion weighs 1 unless `weights` has it. Nothing to check is not a pass."""
    weighed = [((weights or {}).get(result.text, 1.0), result.passed) for result in results]
    total = sum(weight for weight, _ in weighed)
    return sum(weight for weight, passed in weighed if passed) / total if total else 0.0


def _verdict_key(judge_name: str, assertion: str) -> str:
    return hashlib.sha256(json.dumps([judge_name, assertion]).encode()).hexdigest()[:32]
