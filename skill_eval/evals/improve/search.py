"""GEPA's view of a skill: its adapter, and the model that it reflects with."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from statistics import fmean
from typing import Any

from skill_eval.agents.calls import Halted, NoAnswer
from skill_eval.agents.protocol import AgentRun
from skill_eval.core import debug
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.engine import Engine
from skill_eval.evals.improve.rewriting import Original
from skill_eval.evals.spec import TrialSpec, digest_of
from skill_eval.evals.trial import Trial

_MINIBATCH = 3
_LONGEST_ANSWER = 2000
_PROMPT = """You are improving the {part} of an Agent Skill called "{name}". {purpose}

The {part} is now:
```
<curr_param>
```

These trials were run with it:
```
<side_info>
```

Write a better {part}. State general rules, since it will be scored on other tasks. Keep what works.
It is refused if it quotes a task or one task's expected answer, or if it adds a download, an address, a
program to run or a file. Reply with the whole new {part} in one ``` block, with no frontmatter."""
_PURPOSES = {
    "description": "An agent reads only this, at most 1024 characters, to decide whether to load the skill.",
    "body": "An agent follows these instructions once it has loaded the skill.",
}


def require_gepa() -> None:
    if not find_spec("gepa"):
        raise SkillEvalError(
            "improve needs the gepa library.", 'From a clone of skill-eval: pip install ".[improve]"'
        )


@dataclass
class Search:
    """It is given the training cases alone. gepa calls `evaluate`, `make_reflective_dataset` and `log`."""

    original: Original
    training: Mapping[str, TrialSpec]
    objection_to: Callable[[str], str]
    run: Callable[[str, Sequence[str]], list[Trial]]  # a text on some cases; raises unless all are scored
    engine: Engine
    timeout: float
    proposed: int = 0
    dropped: dict[str, str] = field(default_factory=dict)  # text -> why
    _trials: dict[tuple[str, str], list[Trial]] = field(default_factory=dict)
    _failure: Exception | None = None
    propose_new_texts = None  # so that gepa uses its own proposer

    def best(self, rounds: int) -> str:
        from gepa.api import optimize

        part = self.original.part

        def is_done(gepa_state: Any) -> bool:
            is_perfect = max(gepa_state.program_full_scores_val_set) >= 1
            # A minibatch that already passes costs nothing and gives no rewrite, so it is no round.
            is_stuck = gepa_state.i > (rounds + 1) * len(self.training)
            return bool(self._failure) or self.proposed >= rounds or is_perfect or is_stuck

        adapter: Any = self
        found: Any = optimize(
            seed_candidate={part: self.original.current},
            trainset=list(self.training),
            adapter=adapter,
            reflection_lm=self._reflect,
            reflection_prompt_template=_PROMPT.format(
                part=part, name=self.original.manifest.name, purpose=_PURPOSES[part]
            ),
            reflection_minibatch_size=min(_MINIBATCH, len(self.training)),
            stop_callbacks=is_done,
            logger=self,
        )
        if self._failure:
            raise self._failure
        return str(found.best_candidate[part])

    def score(self, text: str, names: Sequence[str]) -> list[float]:
        if missing := [name for name in dict.fromkeys(names) if (text, name) not in self._trials]:
            for trial in self.run(text, missing):
                self._trials.setdefault((text, trial.case_id), []).append(trial)
        return [fmean(trial.score or 0.0 for trial in self._trials[text, name]) for name in names]

    def evaluate(self, batch: list[str], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        text = candidate[self.original.part]
        if text != self.original.current and (objection := self.objection_to(text)):
            self.dropped[text] = objection
            scores = [-1.0] * len(batch)  # below any that ran, so gepa discards it
        else:
            scores = self.score(text, batch)
        return EvaluationBatch(outputs=list(batch), scores=scores, trajectories=list(batch))

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components_to_update: list[str]
    ) -> dict[str, list[dict[str, str]]]:
        text = candidate[self.original.part]
        worst = [
            min(self._trials[text, name], key=lambda trial: trial.score or 0) for name in eval_batch.outputs
        ]
        return {self.original.part: [_example(trial, self.training[trial.case_id]) for trial in worst]}

    def log(self, message: str) -> None:
        debug.log("gepa: %s", message)

    def _reflect(self, prompt: str | list[dict[str, Any]]) -> str:
        """gepa swallows what this raises, and tries again, so the cause is kept for `best`."""
        if self._failure:
            raise self._failure
        refusals = "".join(f"\nAn earlier rewrite was refused: {why}." for why in self.dropped.values())
        try:
            reply = self._ask(f"{prompt}{refusals}")
        except (Halted, NoAnswer, SkillEvalError, OSError) as error:
            self._failure = error
            raise
        self.proposed += 1
        return reply

    def _ask(self, prompt: str) -> str:
        """Replies are stored as trials are. The search is seeded, so --resume retraces it at no cost."""
        calls, store = self.engine.calls, self.engine.store
        key = digest_of(["rewrite", calls.judge_name, self.proposed, prompt])
        if self.engine.options.resume and (stored := store.load(key)):
            return stored.run.text
        if not calls.may_start():
            raise Halted(calls.halt.message if calls.halt else "interrupted")
        reply = calls.ask(prompt, self.timeout, _with_a_block, "rewriting model")
        store.save(key, Trial("rewrite", "rewrite", self.proposed, AgentRun(text=reply), 1.0, prompt=prompt))
        return reply


def _with_a_block(reply: str) -> str:
    """Otherwise gepa takes an apology for the new text."""
    if reply.count("```") < 2:
        raise NoAnswer("the rewriting model gave no text in a ``` block")
    return reply


def _example(trial: Trial, spec: TrialSpec) -> dict[str, str]:
    loaded = "loaded" if spec.skills[0].copy.name in trial.run.activated else "did not load"
    task = shorten("\n".join([trial.prompt, *spec.case.world.turns]), _LONGEST_ANSWER)
    if spec.should_trigger is not None:
        wanted = "load" if spec.should_trigger else "not load"
        return {"Task": task, "Feedback": f"The agent should {wanted} the skill. It {loaded} it."}
    verdicts = [
        f"Passed: {result.text}" if result.passed else f"Failed: {result.text} ({result.evidence})"
        for result in trial.assertions
    ]
    return {
        "Task": task,
        "Tools called": ", ".join(call.name for call in trial.run.tool_calls) or "none",
        "Answer": shorten(trial.run.text, _LONGEST_ANSWER),
        "Feedback": "\n".join([f"The agent {loaded} the skill.", *(shorten(line, 600) for line in verdicts)]),
    }
