"""Which cases the search may see, and which are held out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.evals.spec import TrialSpec, digest_of

FEWEST_TO_TELL = 6  # with fewer cases, no result can have an interval that leaves out 0


class Split(NamedTuple):
    training: list[str]
    held_out: list[str]


def split_cases(specs: Sequence[TrialSpec], share: float) -> Split:
    """The same on every run. Each kind of query is split alike, and cases with one prompt stay together."""
    if not 0 < share < 1:
        raise SkillEvalError(f"--holdout must be above 0 and below 1, got {share:g}.")
    prompts: dict[str, TrialSpec] = {}
    for spec in specs:
        prompts.setdefault(_prompt(spec), spec)
    if len(prompts) < 2:
        raise SkillEvalError(
            "improve needs two different prompts or more: one to learn from, and one to hold out.",
            f"It takes {FEWEST_TO_TELL} held-out cases to show a gain.",
        )
    kinds = defaultdict(list)
    for prompt in sorted(prompts, key=digest_of):
        kinds[prompts[prompt].should_trigger].append(prompt)
    evenly = sorted(
        ((n + 0.5) / len(kind), prompt) for kind in kinds.values() for n, prompt in enumerate(kind)
    )
    number = min(max(1, round(share * len(prompts))), len(prompts) - 1)
    held = {prompt for _, prompt in evenly[:number]}
    is_held = {spec.case.id: _prompt(spec) in held for spec in specs}
    return Split([name for name in is_held if not is_held[name]], [name for name in is_held if is_held[name]])


def alike_cases(specs: Sequence[TrialSpec]) -> list[set[str]]:
    """The ids of the cases that set each task."""
    groups = defaultdict(set)
    for spec in specs:
        groups[_prompt(spec)].add(spec.case.id)
    return list(groups.values())


def _prompt(spec: TrialSpec) -> str:
    """A shared prompt such as "Summarise the file" is a different task with each file."""
    return repr(
        [spec.case.prompt.lower().split(), spec.case.world.turns, sorted(spec.input_digests.values())]
    )
