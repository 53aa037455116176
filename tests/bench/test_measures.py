"""The arithmetic, on records whose answers can be worked out by hand."""

import math

import pytest

from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench.measures import measure
from skill_eval.evals.bench.published import published_name
from skill_eval.evals.bench.record import OfferedSkill
from tests.bench.support import SKILL, condition, record


def compared(without, with_skill, min_lift=None):
    return measure(record(condition(without), condition(with_skill, SKILL, tokens=150)), min_lift)


def test_rates_reliability_splits_and_labels():
    result = compared("+EE EEE +++ TT+", "+++ ++E ++W W++")

    (found,) = result.comparisons
    assert (found.baseline.pass_rate.value, found.treated.pass_rate.value) == pytest.approx((5 / 12, 9 / 12))
    assert found.contrast.lift.value == pytest.approx(1 / 3)
    assert (found.baseline.all_pass.value, found.treated.all_pass.value) == (0.25, 0.25)
    by_category = {name: lift.value for name, lift in found.splits["category"].items()}
    assert by_category == pytest.approx({"validity": 2 / 3, "both": 0})
    shifts = [(each.label, each.without, each.with_skill, each.effect) for each in found.label_shifts]
    assert shifts == [("E", 5, 1, "fewer"), ("T", 2, 0, "removed"), ("W", 0, 2, "caused")]
    assert (found.treated.loaded, found.treated.scored) == (9, 12)
    assert math.isnan(found.treated.cost) and found.contrast.token_ratio.value == pytest.approx(1.5)
    assert found.verdict == "inconclusive"


def test_repeats_do_not_pass_for_tasks():
    once, often = (compared(f"{'E' * k} " * 3, f"{'+' * k} " * 3).comparisons[0] for k in (1, 50))
    assert once.contrast.lift == often.contrast.lift
    assert once.treated.pass_rate == often.treated.pass_rate
    assert often.verdict == "inconclusive"


def test_an_error_is_in_no_rate_and_opens_no_gate():
    result = compared("EE " * 9 + "EE EE", "++ " * 9 + "+! !!", min_lift=0)

    (found,) = result.comparisons
    assert (found.treated.pass_rate.value, found.treated.all_pass.value, found.treated.all_pass.cases) == (
        1,
        1,
        9,
    )
    assert (found.contrast.lift.value, found.contrast.lift.cases) == (1, 10)
    assert found.label_shifts[0].without == 20  # not the task that has no other side
    assert (found.verdict, result.complete, result.passed) == ("incomplete", False, False)


@pytest.mark.parametrize(
    ("without", "with_skill", "min_lift", "verdict", "passed"),
    [
        ("E " * 12, "+ " * 12, 50, "better", True),
        ("E " * 12, "+ " * 12, 60, "better", False),  # +100 was seen, but the interval starts at +54
        ("E + " * 16, "E + " * 16, 0, "inconclusive", False),
        ("E + " * 16, "E + " * 16, -10, "inconclusive", True),
        ("+ " * 12, "E " * 12, -10, "worse", False),
        ("+ " * 12, "E " * 12, None, "worse", True),
    ],
)
def test_the_gate_is_on_the_whole_interval(without, with_skill, min_lift, verdict, passed):
    result = compared(without, with_skill, min_lift)
    assert (result.comparisons[0].verdict, result.passed) == (verdict, passed)


def test_each_model_has_its_own_baseline_and_versions_of_a_skill_are_told_apart():
    newer = OfferedSkill(SKILL.name, "other", "b" * 64)
    sides = [condition("E E", None, "weak"), condition("+ +", None, "strong")]
    result = measure(record(*sides, condition("+ E", SKILL, "weak"), condition("+ E", newer, "strong")))
    found = [(each.treated.skill_name, each.contrast.lift.value) for each in result.comparisons]
    assert found == [("careful (aaaaaaa)", 0.5), ("careful (bbbbbbb)", -0.5)]


@pytest.mark.parametrize("conditions", [[condition("+")], [condition("+", SKILL)]])
def test_a_gate_with_nothing_to_compare_is_an_error(conditions):
    with pytest.raises(SkillEvalError, match="both with a skill and without"):
        measure(record(*conditions), min_lift=-100)


def test_the_oracle_has_no_lift_and_must_pass_everything():
    result = measure(record(condition("+ E"), condition("+ +", SKILL), solver="oracle"))
    assert (result.comparisons, result.complete, result.passed) == ([], True, False)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("anthropic/claude-sonnet-4-5-20250929", "Claude Sonnet 4.5"),
        ("openai/gpt-4o-2024-08-06", "GPT-4o"),
        ("openai/gpt-5", "GPT-5"),
        ("together/Qwen/Qwen3.5-9B", "Qwen3.5-9B"),
        ("openai/gpt-5-mini", None),
        ("openai/gpt-52", None),
    ],
)
def test_published_names(model, name):
    assert published_name(model) == name
