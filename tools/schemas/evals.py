"""The JSON of the commands that run an agent. A value that was not measured is null."""

from __future__ import annotations

from typing import get_args

from skill_eval.evals.gate.changes import SuiteChange
from skill_eval.evals.gate.suspects import Tally
from skill_eval.evals.improve.result import Outcome
from skill_eval.evals.improve.rewriting import Part
from tools.schemas import bench
from tools.schemas.parts import (
    COUNT,
    ESTIMATE,
    FLAG,
    GRADE,
    NUMBER,
    RATE,
    SCORE,
    TEXT,
    TEXTS,
    VERSION,
    Schema,
    array,
    choice,
    described,
    either,
    named,
    nullable,
    record,
    record_of,
    table,
)

_RATE, _NUMBER = nullable(RATE), nullable(NUMBER)


def _all(schema: Schema, names: str) -> Schema:
    return dict.fromkeys(names.split(), schema)


_SKILL = {"format_version": VERSION, "skill_name": TEXT, "skill_path": TEXT}
_METADATA = record(timestamp=TEXT)
_TRIALS = record(
    {
        "load": choice(["auto", "always"]),
        "temperature": _NUMBER,
        "confounds": TEXTS,
        "left_out": described(COUNT, "Cases or queries that --case and --tag kept out of the run."),
        "cut_off": described(
            COUNT, "Trials whose answer stopped at the model's token limit, where that is known."
        ),
        "reciting": described(COUNT, "Trials that scored with an answer mostly copied from the skill."),
        "control": nullable(choice(["loaded", "not_loaded", "errored"])),
    },
    agent=TEXT,
    models=TEXTS,
    **_all(COUNT, "planned reused errored not_run out_of_time"),
    errors=array(record(id=TEXT, condition=TEXT, run_index=COUNT, error=TEXT)),
    stopped=nullable(record(cause=TEXT, message=TEXT)),
    estimated_spend=_NUMBER,
    confined=FLAG,
    refused_hosts=TEXTS,
)
_RUN = {
    "complete": described(FLAG, "Every trial ran and none errored."),
    "trials": named("trials", _TRIALS),
    "unscored": array(record(id=TEXT, reason=TEXT)),
    "drafts": COUNT,
    "warnings": TEXTS,
    "notes": TEXTS,
}
_PRICED = {"total_cost": _NUMBER, "model": TEXT, "currency": choice(["USD"])}
_PRICE = named("price", record(input_cost=_NUMBER, output_cost=_NUMBER, **_PRICED))
_COST = record(
    with_skill_per_run=_PRICE,
    without_skill_per_run=_PRICE,
    per_eval_pair=_NUMBER,
    total_runs=COUNT,
    **_PRICED,
)
_COST_CLASS = record(
    quality_delta=NUMBER,
    cost_delta_pct=NUMBER,
    classification=choice(["REJECT", "PARETO_BETTER", "TRADEOFF", "CHEAPER_BUT_WEAKER", "PARETO_WORSE"]),
    emoji=TEXT,
    description=TEXT,
)
_SCORES = record(**_all(_RATE, "outcome process style efficiency overall"))
_TOKENS = "input_tokens output_tokens cache_read_input_tokens cache_creation_input_tokens"
_ASSERTION = record(
    text=TEXT,
    passed=FLAG,
    evidence=TEXT,
    method=choice(["deterministic", "llm", "script"]),
    confidence=RATE,
    uncertain=FLAG,
)
_GRADING = record(
    eval_id=TEXT,
    run_index=COUNT,
    assertion_results=array(_ASSERTION),
    pass_rate=_RATE,
    summary=TEXT,
    execution_metrics=record(tool_calls=COUNT, token_counts=record(**_all(COUNT, _TOKENS))),
    timing=record(elapsed_seconds=NUMBER),
    raw_output=TEXT,
    outcome=choice(["passed", "failed", "errored"]),
    error=nullable(TEXT),
    out_of_time=FLAG,
    attempts=COUNT,
    skills_loaded=TEXTS,
    files_written=TEXTS,
    refused_hosts=TEXTS,
)
_ARM = record(
    mean_pass_rate=_RATE,
    **_all(_NUMBER, "stddev_pass_rate mean_tokens mean_input_tokens mean_output_tokens"),
    **_all(_NUMBER, "mean_total_tokens mean_tool_calls"),
    pass_rate=ESTIMATE,
)
_SIDES = "with_skill without_skill"

_FUNCTIONAL = record(
    **_SKILL,
    eval_count=COUNT,
    runs_per_eval=COUNT,
    metadata=_METADATA,
    runs=array(
        record(
            eval_id=TEXT,
            run_index=COUNT,
            **_all(named("grading", nullable(_GRADING)), _SIDES),
            delta_pass_rate=_NUMBER,
        )
    ),
    run_summary=record(
        {"cost_efficiency": _COST_CLASS},
        **_all(named("arm", _ARM), _SIDES),
        delta=record(**_all(_NUMBER, "pass_rate tokens total_tokens input_tokens tool_calls")),
        lift=ESTIMATE,
        token_ratio=ESTIMATE,
        estimated_cost=_COST,
    ),
    scores=_SCORES,
    passed=FLAG,
    per_eval=array(record(eval_id=TEXT, **_all(_RATE, _SIDES), delta_pass_rate=_NUMBER)),
    assertions=array(record(eval_id=TEXT, text=TEXT, **_all(RATE, _SIDES), passes_without_skill=FLAG)),
    activation=record(**_all(COUNT, "loaded read_directly runs")),
    tools=record(
        **_all(TEXTS, "declared undeclared unused"), **_all(table(COUNT), "used used_without_skill")
    ),
    **_RUN,
)
_QUERY = record(
    query=TEXT,
    should_trigger=FLAG,
    **_all(COUNT, "trigger_count run_count error_count read_count out_of_time_count"),
    trigger_rate=_RATE,
    passed=FLAG,
    **_all(_NUMBER, "mean_input_tokens mean_output_tokens mean_total_tokens"),
    taken_by=table(COUNT),
)
_TRIGGER = record(
    **_SKILL,
    query_results=array(_QUERY),
    summary=record(
        **_all(COUNT, "total_queries passed failed"),
        **_all(_RATE, "trigger_precision no_trigger_precision"),
        precision=ESTIMATE,
        recall=ESTIMATE,
        mean_total_tokens_per_run=_NUMBER,
        estimated_cost=record(per_run=_PRICE, total_runs=COUNT, **_PRICED),
    ),
    passed=FLAG,
    metadata=_METADATA,
    rivals=TEXTS,
    **_RUN,
)
_CASE_MEANS = record(
    mean_pass_rate=_RATE, **_all(_NUMBER, "mean_total_tokens mean_tool_calls mean_assertions_passed")
)
_SKILL_MEANS = record(
    mean_pass_rate=_RATE,
    **_all(_NUMBER, "mean_total_tokens total_assertions_passed tokens_per_passing_assertion tokens_per_pass"),
    pass_rate=ESTIMATE,
)
_GATE = record(
    **_all(TEXT, "skill_name skill_path baseline verdict"),
    status=choice(["compared", "unchanged", "new", "untested"]),
    fail_if_worse=FLAG,
    suspects=array(
        record(
            kind=choice(["case", "query"]),
            id=TEXT,
            finding=choice(["confirmed", "dismissed", "unconfirmed", "open"]),
            fresh_runs=COUNT,
            assertions=array(record_of(Tally)),
        )
    ),
    suite_changes=array(record_of(SuiteChange)),
    queries=nullable(record(change=ESTIMATE, trials=_RUN["trials"])),
    reruns=nullable(_RUN["trials"]),
    not_gated=described(
        TEXTS, "Files around the skill that changed, and that the two sides do not differ in."
    ),
    notes=TEXTS,
)
_COMPARE = record(
    format_version=VERSION,
    **_all(TEXT, "skill_a_name skill_a_path skill_b_name skill_b_path"),
    eval_count=COUNT,
    runs_per_eval=COUNT,
    per_eval=array(
        record(eval_id=TEXT, **_all(named("case", _CASE_MEANS), "skill_a skill_b"), delta_pass_rate=_NUMBER)
    ),
    summary=record(
        **_all(named("skill", _SKILL_MEANS), "skill_a skill_b"),
        token_efficiency_ratio=_NUMBER,
        difference=ESTIMATE,
        token_ratio=ESTIMATE,
        estimated_total_cost=_NUMBER,
    ),
    winner=described(nullable(TEXT), 'A skill, or "tie"; null if the run is incomplete.'),
    decided_by=nullable(choice(["quality", "tokens"])),
    leader=nullable(TEXT),
    verdict=TEXT,
    metadata=_METADATA,
    **_RUN,
)
_GATED = record(_COMPARE["properties"], format_version=VERSION, passed=FLAG, complete=FLAG, gate=_GATE)
_IMPROVE = record(
    **_SKILL,
    part=choice(get_args(Part)),
    outcome=choice(get_args(Outcome)),
    verdict=TEXT,
    complete=FLAG,
    training=record(cases=TEXTS, before=RATE, after=RATE),
    held_out=record(cases=TEXTS, **_all(ESTIMATE, "before after gain"), trials=nullable(_RUN["trials"])),
    proposed=COUNT,
    dropped=described(TEXTS, "Why each rewrite that did not run was refused."),
    diff=TEXT,
    written=FLAG,
    estimated_spend=_NUMBER,
)
_UNMEASURED = named("unmeasured", either(record(skipped={"const": True}, reason=TEXT), record(error=TEXT)))
_VERDICT = {"grade": nullable(GRADE), "passed": FLAG}
_SECTIONS = {
    "audit": record(
        {"verdict": TEXT}, score=SCORE, **_VERDICT, normalized=RATE, **_all(COUNT, "critical warning info")
    ),
    "functional": record(
        {"cost_efficiency": _COST_CLASS},
        overall=_RATE,
        **_VERDICT,
        scores=_SCORES,
        lift=ESTIMATE,
        estimated_cost=_COST,
        **_RUN,
    ),
    "trigger": record(
        pass_rate=_RATE, **_VERDICT, total_queries=COUNT, precision=ESTIMATE, recall=ESTIMATE, **_RUN
    ),
}
_REPORT = record(
    {"bench": bench.RESULT},
    **_SKILL,
    timestamp=TEXT,
    overall_score=_RATE,
    overall_grade=nullable(GRADE),
    passed=FLAG,
    complete=FLAG,
    sections=record({name: either(section, _UNMEASURED) for name, section in _SECTIONS.items()}),
)

_BATCH = record(
    format_version=VERSION,
    passed=FLAG,
    complete=FLAG,
    results=array(
        record(
            skill_path=TEXT,
            agent=TEXT,
            model=described(nullable(TEXT), "Null unless --model was repeated."),
            exit_code=COUNT,
            reason=nullable(TEXT),
            result=described(nullable({"type": "object"}), "What the command gives for one skill."),
        )
    ),
)

SCHEMAS = {
    "batch": (
        "skill-eval report, functional, trigger or compare, on several skills, agents or models",
        _BATCH,
    ),
    "functional": ("skill-eval functional, and evals/benchmark.json", _FUNCTIONAL),
    "trigger": ("skill-eval trigger, and evals/trigger_report.json", _TRIGGER),
    "compare": ("skill-eval compare", _COMPARE),
    "gate": ("skill-eval compare, with --against or --fail-if-worse", _GATED),
    "improve": ("skill-eval improve", _IMPROVE),
    "report": ("skill-eval report, and evals/report.json", _REPORT),
}
