"""How often `compare --fail-if-worse` is wrong, and what it costs: python -m benchmarks.gate_simulation

Only the agent is simulated: each assertion passes with a given chance. The code that the command uses picks
the suspects, asks for the re-runs and decides.
"""

import argparse
import random
from statistics import fmean
from typing import NamedTuple

from skill_eval.eval_schemas import AssertionResult
from skill_eval.evals.cases import Case
from skill_eval.evals.gate.suspects import AFTER, BEFORE, find_suspects, settle
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.trial import Trial

SIZES = (5, 12, 30, 100)


class Scenario(NamedTuple):
    steady: float | None  # the pass rate of each assertion that did not change; None draws one for each
    drop: tuple[float, float] | None = None  # of the first assertion of the first case, before and after
    assertions: int = 1
    runs: int = 1


SCENARIOS = {
    "No change, always passing": Scenario(1.0),
    "No change, passing 90%": Scenario(0.9),
    "No change, passing 70%": Scenario(0.7),
    "No change, passing 50%": Scenario(0.5),
    "No change, passing 20%": Scenario(0.2),
    "No change, any rate, 4 assertions": Scenario(None, assertions=4),
    "No change, passing 50%, `--runs 3`": Scenario(0.5, runs=3),
    "100% to 0%, the rest always passing": Scenario(1.0, (1.0, 0.0)),
    "100% to 0%, the rest passing 50%": Scenario(0.5, (1.0, 0.0)),
    "100% to 0%, the rest at any rate, 4 assertions": Scenario(None, (1.0, 0.0), assertions=4),
    "90% to 10%, the rest passing 90%": Scenario(0.9, (0.9, 0.1)),
    "90% to 10%, the same with `--runs 3`": Scenario(0.9, (0.9, 0.1), runs=3),
    "100% to 50%, the rest passing 90%": Scenario(0.9, (1.0, 0.5)),
    "100% to 50%, the same with `--runs 3`": Scenario(0.9, (1.0, 0.5), runs=3),
    "100% to 80%, the same with `--runs 3`": Scenario(0.9, (1.0, 0.8), runs=3),
}


def experiment(scenario, size, rng):
    """Whether the gate failed (for a drop: on that case), and the agent calls that it took."""
    checks = tuple(f"check {number}" for number in range(scenario.assertions))
    cases = [Case(str(number), "", checks) for number in range(size)]
    rates = {}
    for case in cases:
        for check in checks:
            rate = rng.random() if scenario.steady is None else scenario.steady
            rates[case.id, check] = {BEFORE: rate, AFTER: rate}
    if scenario.drop:
        rates["0", checks[0]] = dict(zip((BEFORE, AFTER), scenario.drop, strict=True))
    calls = []

    def trial(spec):
        passes = [rng.random() < rates[spec.case.id, check][spec.condition] for check in checks]
        results = [AssertionResult(check, passed, "") for check, passed in zip(checks, passes, strict=True)]
        return Trial(spec.case.id, spec.condition, spec.repeat, score=fmean(passes), assertions=results)

    def run(specs):
        calls.extend(specs)
        return list(map(trial, specs))

    specs = [
        TrialSpec(case, side, repeat, ())
        for repeat in range(scenario.runs)
        for case in cases
        for side in (BEFORE, AFTER)
    ]
    suspects = find_suspects(specs, run(specs))
    settle(suspects, run)
    confirmed = [suspect.id for suspect in suspects if suspect.finding == "confirmed"]
    return "0" in confirmed if scenario.drop else bool(confirmed), len(calls)


def simulate(scenario, size, experiments):
    """The share of experiments that failed the gate, and their mean number of calls."""
    rng = random.Random(f"{scenario} {size}")
    failed, calls = zip(*(experiment(scenario, size, rng) for _ in range(experiments)), strict=True)
    return fmean(failed), fmean(calls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=400, help="for each cell (default: 400)")
    experiments = parser.parse_args().experiments
    print(f"| Pass rates | {' | '.join(f'{size} cases' for size in SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for name, scenario in SCENARIOS.items():
        cells = [simulate(scenario, size, experiments) for size in SIZES]
        print(
            f"| {name} | {' | '.join(f'{share:.1%} / {calls:.0f}' for share, calls in cells)} |", flush=True
        )


if __name__ == "__main__":
    main()
