"""A sequential test of whether one check passes less often after a change. docs/statistics.md explains it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from statistics import fmean

FALSE_ALARMS = 0.05
DISMISSED_AT = 0.25
MOST_ROUNDS = 20
# The pass rates, before and after, of the drops that are bet on: a total one, and either half of it.
_DROPS = ((0.95, 0.05), (0.95, 0.5), (0.5, 0.05))

Pair = tuple[bool, bool]  # whether a check passed before the change, and after it


def evidence_of_drop(pairs: Sequence[Pair]) -> float:
    """A likelihood ratio of each drop against no change at the rate halfway along it.

    If nothing changed, each pair's factor has a mean of at most 1, whatever the true rate. By Ville's
    inequality, the chance that the product ever reaches N is then at most 1/N, however often we look.
    """
    return fmean(prod(_factor(pair, *drop) for pair in pairs) for drop in _DROPS)


def _factor(pair: Pair, before: float, after: float) -> float:
    halfway = (before + after) / 2
    if_dropped = _chance(pair[0], before) * _chance(pair[1], after)
    return if_dropped / (_chance(pair[0], halfway) * _chance(pair[1], halfway))


def _chance(passed: bool, rate: float) -> float:
    return rate if passed else 1 - rate
