"""How often the intervals and `compare` are wrong, on simulated skills whose true worth is known.

python -m benchmarks.trial_statistics [EXPERIMENTS]
"""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Callable
from typing import NamedTuple

from skill_eval.agents.protocol import AgentRun, Usage
from skill_eval.core.statistics import paired_difference
from skill_eval.evals.comparison import decide
from skill_eval.evals.pairing import contrast, pair_cases
from skill_eval.evals.trial import Trial

CASES = (3, 10, 30)


class World(NamedTuple):
    chances: Callable[[random.Random], tuple[float, float]]  # of a pass on one case, for each skill
    lift: float
    runs: int = 1
    assertions: int = 1


class Rates(NamedTuple):
    lift_claimed: float  # the interval leaves out 0
    winner_named: float  # by `compare`, on quality or on tokens
    covered: float  # the interval holds the true lift


def _shifted(chance: float, lift: float) -> tuple[float, float]:
    return chance + lift, chance


EQUAL = {
    "both pass 50%": World(lambda _: (0.5, 0.5), 0),
    "both pass 90%": World(lambda _: (0.9, 0.9), 0),
    "cases vary, 4 assertions": World(lambda rng: _shifted(rng.random(), 0), 0, assertions=4),
    "each suits other cases, 5 runs": World(lambda rng: (rng.random(), rng.random()), 0, runs=5),
    "each wins half the cases outright": World(lambda rng: rng.choice([(1, 0), (0, 1)]), 0),
}
LIFTED = {
    "30% to 70%": World(lambda _: (0.7, 0.3), 0.4),
    "50% to 90%": World(lambda _: (0.9, 0.5), 0.4),
    "cases vary, +40": World(lambda rng: _shifted(rng.uniform(0, 0.6), 0.4), 0.4),
    "30% to 70%, 3 runs": World(lambda _: (0.7, 0.3), 0.4, runs=3),
}


def simulate(world: World, cases: int, experiments: int) -> Rates:
    rng = random.Random(cases)
    claimed = named = covered = 0
    for _ in range(experiments):
        trials = []
        for case in range(cases):
            size = rng.lognormvariate(9, 1)
            for skill, chance in zip("ab", world.chances(rng), strict=True):
                for repeat in range(world.runs):
                    score = sum(rng.random() < chance for _ in range(world.assertions)) / world.assertions
                    run = AgentRun(usage=Usage(math.ceil(size * rng.lognormvariate(0, 0.4))))
                    trials.append(Trial(str(case), skill, repeat, run, score))
        found = contrast(pair_cases(trials, "a", "b"))
        assert found is not None
        claimed += found.lift.excludes(0)
        named += decide(found) is not None
        covered += not found.lift.excludes(world.lift)
    return Rates(claimed / experiments, named / experiments, covered / experiments)


def exact_claim_rate(cases: int, win: float, loss: float) -> float:
    """How often a lift is claimed when each case is won, lost or drawn with these chances."""
    total = 0.0
    for wins in range(cases + 1):
        for losses in range(cases - wins + 1):
            draws = cases - wins - losses
            if paired_difference([1.0] * wins + [-1.0] * losses + [0.0] * draws).excludes(0):
                orders = math.comb(cases, wins) * math.comb(cases - wins, losses)
                total += orders * win**wins * loss**losses * (1 - win - loss) ** draws
    return total


def main() -> None:
    experiments = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    for title, worlds in (("Equal skills", EQUAL), ("A 40-point lift", LIFTED)):
        print(f"\n| {title} | {' | '.join(f'{cases} cases' for cases in CASES)} | Least coverage |")
        print("|---" * (len(CASES) + 2) + "|")
        for name, world in worlds.items():
            found = [simulate(world, cases, experiments) for cases in CASES]
            cells = " | ".join(f"{rates.lift_claimed:.1%} / {rates.winner_named:.1%}" for rates in found)
            print(f"| {name} | {cells} | {min(rates.covered for rates in found):.1%} |", flush=True)
    for chance in (0.25, 0.5):
        rate, cases = max((exact_claim_rate(cases, chance, chance), cases) for cases in range(2, 61))
        print(f"Exact, 2 to 60 cases, won and lost with chance {chance}: at most {rate:.1%} ({cases} cases)")


if __name__ == "__main__":
    main()
