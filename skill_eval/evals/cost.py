"""The classes that weigh a change in quality against a change in tokens."""

from __future__ import annotations

_CLASSES = {
    "REJECT": ("\U0001f534", "Quality is clearly lower with the skill"),
    "PARETO_BETTER": ("\U0001f7e2", "Quality is no lower, and tokens are no higher"),
    "TRADEOFF": ("\U0001f7e1", "Quality is higher, and so are tokens"),
    "CHEAPER_BUT_WEAKER": ("\U0001f7e0", "Tokens are lower, and quality is slightly lower"),
    "PARETO_WORSE": ("\U0001f534", "Quality is no higher, and tokens are no lower"),
}


def classify_cost_efficiency(
    quality_delta: float, cost_delta_pct: float, threshold: float = -0.05
) -> dict[str, str]:
    """The Pareto class of a change in pass rate (-1 to 1) and a change in tokens (percent)."""
    if quality_delta <= threshold:
        name = "REJECT"
    elif quality_delta >= 0 and cost_delta_pct <= 0:
        name = "PARETO_BETTER"
    elif quality_delta > 0:
        name = "TRADEOFF"
    elif cost_delta_pct < 0:
        name = "CHEAPER_BUT_WEAKER"
    else:
        name = "PARETO_WORSE"
    emoji, description = _CLASSES[name]
    return {"classification": name, "emoji": emoji, "description": description}
