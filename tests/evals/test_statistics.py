import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.trial_statistics import CASES, EQUAL, LIFTED, exact_claim_rate, simulate
from skill_eval.core.statistics import paired_difference, paired_ratio, proportion, t_critical
from skill_eval.evals.pairing import contrast, pair_cases
from skill_eval.evals.trial import Trial


@pytest.mark.parametrize(
    ("degrees", "confidence", "tabled"),
    [
        (1, 0.95, 12.706),
        (2, 0.95, 4.303),
        (9, 0.95, 2.262),
        (30, 0.95, 2.042),
        (5, 0.99, 4.032),
        (1000, 0.95, 1.962),
    ],
)
def test_t_against_its_table(degrees, confidence, tabled):
    assert round(t_critical(degrees, confidence), 3) == tabled


def test_known_intervals():
    wilson, ratio = proportion(8, 10), paired_ratio([(1, 1), (2, 1), (4, 1)])
    assert (round(wilson.low, 4), round(wilson.high, 4)) == (0.4902, 0.9433)
    assert (round(ratio.value, 3), round(ratio.low, 3), round(ratio.high, 2)) == (2, 0.357, 11.19)
    assert proportion(0, 0) is None and paired_ratio([(1, 2), (0, 2)]) is None


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.integers(-12, 12).map(lambda twelfths: twelfths / 12), min_size=1, max_size=40))
def test_an_interval_holds_its_estimate_has_width_and_favours_neither_side(differences):
    found, mirrored = paired_difference(differences), paired_difference([-value for value in differences])
    assert -1 <= found.low <= found.value <= found.high <= 1 and found.low < found.high
    assert (mirrored.low, mirrored.high) == pytest.approx((-found.high, -found.low))


def test_repeats_neither_narrow_the_interval_nor_outweigh_other_cases():
    def lift(repeats):
        scores = [("x", 1.0, 0.0)] * repeats + [("y", 0.5, 1.0), ("z", 1.0, 1.0)]
        trials = [
            Trial(case, side, score=s) for case, *pair in scores for side, s in zip("ab", pair, strict=True)
        ]
        return contrast(pair_cases(trials, "a", "b")).lift

    assert lift(1) == lift(50)


@pytest.mark.parametrize("cases", CASES)
@pytest.mark.parametrize("chance", [0.1, 0.25, 0.5])
def test_exactly_how_often_equal_skills_are_called_different(cases, chance):
    assert exact_claim_rate(cases, chance, chance) <= 0.05


def test_exactly_how_often_a_40_point_lift_is_found():
    assert exact_claim_rate(30, 0.7 * 0.7, 0.3 * 0.3) >= 0.8


@pytest.mark.parametrize("cases", CASES)
@pytest.mark.parametrize(
    "world", ["both pass 50%", "cases vary, 4 assertions", "each suits other cases, 5 runs"]
)
def test_simulated_equal_skills(world, cases):
    assert simulate(EQUAL[world], cases, experiments=300).winner_named <= 0.05


def test_a_simulated_40_point_lift():
    assert simulate(LIFTED["cases vary, +40"], 30, experiments=300).lift_claimed >= 0.8


def test_no_count_of_outright_wins_and_losses_is_called_a_lift_too_often():
    for cases in range(1, 81):
        claims = sum(
            math.comb(cases, wins)
            for wins in range(cases + 1)
            if paired_difference([1.0] * wins + [-1.0] * (cases - wins)).excludes(0)
        )
        assert claims / 2**cases <= 0.05, cases


def test_nor_is_any_arrangement_of_signs_on_partial_differences():
    sizes = [1.0] * 8 + [0.9, 2 / 3, 0.0]
    signed = itertools.product(*((size, -size) for size in sizes))
    assert 0 < sum(paired_difference(each).excludes(0) for each in signed) / 2 ** len(sizes) <= 0.05


def test_six_outright_wins_are_the_fewest_that_show_a_lift():
    assert [paired_difference([1.0] * cases).excludes(0) for cases in (5, 6)] == [False, True]
