"""Answers that repeat a skill's instructions, and so can pass a text check without doing the task."""

from __future__ import annotations

import re
from collections.abc import Sequence

from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.trial import Trial
from skill_eval.skill.manifest import read_manifest

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: a character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_PHRASE_WORDS = 8
# A shorter copy is more likely a stock reply that the skill asks for.
_FEWEST_COPIED = 50


def reciting_trials(specs: Sequence[TrialSpec], trials: Sequence[Trial]) -> list[Trial]:
    """The trials that scored with an answer that is mostly copied from their skill."""
    tested = {spec.condition: spec.skills[0] for spec in specs if spec.skills and spec.should_trigger is None}
    phrases = {
        condition: set(_phrases(read_manifest(skill.copy).body)) for condition, skill in tested.items()
    }
    return [
        trial
        for trial in trials
        if trial.score and trial.condition in phrases and _recites(trial.run.text, phrases[trial.condition])
    ]


def _recites(answer: str, instructions: set[str]) -> bool:
    phrases = _phrases(answer)
    copied = sum(phrase in instructions for phrase in phrases)
    return copied >= _FEWEST_COPIED and copied > len(phrases) / 2


def _phrases(text: str) -> list[str]:
    words = _WORD.findall(text)
    return [" ".join(words[start : start + _PHRASE_WORDS]) for start in range(len(words) - _PHRASE_WORDS + 1)]
