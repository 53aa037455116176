"""The JSON of `bench`. A value that was not measured is null."""

from __future__ import annotations

from tools.schemas.parts import (
    COUNT,
    ESTIMATE,
    FLAG,
    NUMBER,
    RATE,
    TEXT,
    TEXTS,
    VERSION,
    array,
    choice,
    described,
    named,
    nullable,
    record,
    table,
)

_WHO = {
    "model": TEXT,
    "skill": named("offered_skill", nullable(record(name=TEXT, path=TEXT, digest=TEXT))),
}
_SPLITS = named("splits", record(category=table(ESTIMATE), family=table(ESTIMATE), tier=table(ESTIMATE)))
_SETUP = record(
    suite=TEXT,
    commit=nullable(TEXT),
    solver=choice(["agent", "oracle"]),
    sandbox=TEXT,
    isolation=TEXT,
    protocol=TEXT,
    limits={"type": "object"},
    runs=COUNT,
    unlike_published=described(TEXTS, "Why the published figures do not apply; empty if they do."),
)
_COMPARISON = record(
    **_WHO,
    verdict=choice(["better", "worse", "inconclusive", "incomplete"]),
    reaches_min_lift=nullable(FLAG),
    lift=ESTIMATE,
    with_skill=ESTIMATE,
    without_skill=ESTIMATE,
    activation=record(loaded=COUNT, episodes=COUNT),
    lift_by=_SPLITS,
    failure_labels=array(
        record(
            label=TEXT,
            without_skill=COUNT,
            with_skill=COUNT,
            effect=choice(["removed", "fewer", "same", "more", "caused"]),
            change=ESTIMATE,
        )
    ),
    token_ratio=ESTIMATE,
    cost_efficiency=nullable(
        record(quality_delta=NUMBER, cost_delta_pct=NUMBER, classification=TEXT, emoji=TEXT, description=TEXT)
    ),
)
_EPISODE = record(
    task=TEXT,
    run_index=COUNT,
    outcome=choice(["passed", "failed", "errored"]),
    error=nullable(TEXT),
    failure_label=nullable(TEXT),
    strict=nullable(FLAG),
    skills_loaded=TEXTS,
    host_overloaded=FLAG,
    tokens=record(
        input_tokens=COUNT,
        output_tokens=COUNT,
        cache_read_input_tokens=COUNT,
        cache_creation_input_tokens=COUNT,
    ),
    cost=described(nullable(NUMBER), "Inspect's own figure, if it knows the model's prices."),
)
_CONDITION = record(
    **_WHO,
    **dict.fromkeys(("planned", "scored", "passes", "errored", "not_run", "host_overloaded"), COUNT),
    pass_rate=ESTIMATE,
    strict_pass_rate=ESTIMATE,
    all_runs_pass=ESTIMATE,
    pass_rate_by=_SPLITS,
    failure_labels=table(COUNT),
    mean_total_tokens=nullable(NUMBER),
    estimated_cost=record(total_cost=nullable(NUMBER), model=TEXT, currency=choice(["USD"])),
    episodes=array(_EPISODE),
)
_KEYS = {
    "timestamp": TEXT,
    "complete": described(FLAG, "Every episode ran and was scored."),
    "passed": FLAG,
    "min_lift_points": nullable(NUMBER),
    "setup": _SETUP,
    "comparisons": array(_COMPARISON),
    "published": nullable(record(source=TEXT, rates=array(record(name=TEXT, pass_rate=RATE, models=TEXTS)))),
    "notes": TEXTS,
    "logs": TEXTS,
    "tasks": array(record(name=TEXT, category=TEXT, family=TEXT, tier=TEXT)),
    "conditions": array(_CONDITION),
}

RESULT = record(**_KEYS)
SCHEMAS = {"bench": ("skill-eval bench, and evals/bench.json", record(format_version=VERSION, **_KEYS))}
