"""Intervals over cases. Every function takes one value per case, so repeats never pass for cases."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

CONFIDENCE = 0.95
_STEPS = 12  # the sign-flip test counts in twelfths, in which halves, thirds and quarters are exact


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    cases: int

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high


def paired_difference(differences: Sequence[float]) -> Estimate:
    """The mean of per-case differences in [-1, 1].

    A t interval, with one made-up case of +1 and one of -1 added. Without those two, a few cases that
    happen to agree would give an interval of no width. It leaves out 0 only if the exact sign-flip test
    agrees, since t alone is too bold for some counts of cases that are won or lost outright.
    """
    cases, value = len(differences), fmean(differences)
    if cases == 1:
        return Estimate(value, -1.0, 1.0, cases)
    padded = [*differences, 1.0, -1.0]
    centre, margin = fmean(padded), _margin(padded, cases - 1, CONFIDENCE)
    low, high = min(value, centre - margin), max(value, centre + margin)
    if not low <= 0 <= high and not _beats_chance(differences):
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(value, max(-1.0, low), min(1.0, high), cases)


def _beats_chance(differences: Sequence[float]) -> bool:
    """Whether a sum this far from 0 is rare when each difference is as likely to have the other sign."""
    steps = [
        int(math.copysign(math.ceil(round(abs(difference) * _STEPS, 6)), difference))
        for difference in differences
    ]
    rare, total, squares = 1 - CONFIDENCE, sum(steps), sum(step * step for step in steps)
    if total * total > 2 * squares * math.log(2 / rare):  # Hoeffding's bound settles a clear case at once
        return True
    minority = (sum(map(abs, steps)) - abs(total)) // 2
    chances = [1.0] + [0.0] * minority  # of the steps with one sign adding up to 0, 1, 2 and so on
    for size in map(abs, steps):
        chances = [(kept + added) / 2 for kept, added in zip(chances, [0.0] * size + chances, strict=False)]
    return 2 * sum(chances) <= rare


def paired_ratio(pairs: Sequence[tuple[float, float]], confidence: float = CONFIDENCE) -> Estimate | None:
    """The geometric mean of first / second, with a t interval. None without two pairs of positive values."""
    logs = [math.log(first / second) for first, second in pairs if first > 0 and second > 0]
    if len(logs) < 2:
        return None
    centre, margin = fmean(logs), _margin(logs, len(logs) - 1, confidence)
    high = math.exp(min(centre + margin, 700))  # short of overflow
    return Estimate(math.exp(centre), math.exp(centre - margin), high, len(logs))


def mean_rate(rates: Sequence[float]) -> Estimate | None:
    """The mean of per-case rates in [0, 1]."""
    return proportion(math.fsum(rates), len(rates))


def proportion(hits: float, total: float) -> Estimate | None:
    """Wilson's interval. A case may count in part: it then varies less than the interval allows for."""
    if total <= 0:
        return None
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    value = min(1.0, hits / total)
    centre = (hits + z * z / 2) / (total + z * z)
    margin = z * math.sqrt(total * value * (1 - value) + z * z / 4) / (total + z * z)
    low, high = min(value, centre - margin), max(value, centre + margin)
    return Estimate(value, max(0.0, low), min(1.0, high), math.ceil(total))


def _margin(values: Sequence[float], degrees: int, confidence: float) -> float:
    return t_critical(degrees, confidence) * stdev(values) / math.sqrt(len(values))


@functools.cache
def t_critical(degrees: int, confidence: float = CONFIDENCE) -> float:
    """The two-sided critical value of Student's t, which the standard library lacks."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _t_coverage(middle, degrees) < confidence else (low, middle)
    return math.sqrt(degrees) * math.tan(high)


def _t_coverage(angle: float, degrees: int) -> float:
    """P(|T| < sqrt(degrees) * tan(angle)), which is a finite series for whole degrees of freedom."""
    odd, cosine = degrees % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total
