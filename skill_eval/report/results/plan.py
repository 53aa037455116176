"""A dry run."""

from __future__ import annotations

from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.evals.cases import Case, Query
from skill_eval.evals.study import Plan
from skill_eval.evals.world import World
from skill_eval.grading.language import FOR_THE_JUDGE, parse
from skill_eval.report.model import Block, Card, Document, Paragraph, Table
from skill_eval.report.parts.numbers import cell, count


def plan_document(plan: Plan) -> Document:
    study, workload = plan.study, plan.workload
    queries = [
        ("load" if item.should_trigger else "no load", cell(item.text, 90) + _draft_mark(item))
        for item in study.suite.items
        if isinstance(item, Query)
    ]
    remarks = [
        *(f'Not scored: "{cell(entry.id)}": {entry.reason}' for entry in study.suite.skipped),
        *(f"warning: {warning}" for warning in study.warnings),
        *(
            line
            for obstacle in plan.obstacles
            for line in f"The run would be refused: {obstacle}".splitlines()
        ),
    ]
    calls = f"{count(workload.agent_calls, 'agent call')} and {count(workload.judge_calls, 'judge call')}"
    stored = f" {count(workload.stored, 'trial')} would come from the store." if workload.stored else ""
    blocks: list[Block] = [
        Table(("Expected", "Query"), queries),
        *(_query(item) for item in study.suite.items if isinstance(item, Query) and _world(item.world)),
        *(_case(item) for item in study.suite.items if isinstance(item, Case)),
        *(Paragraph(remark, "warn") for remark in remarks),
        Paragraph(f"A run on {plan.agent} would make {calls}, before any retry.{stored}"),
    ]
    names = ", ".join(skill.name for skill in study.skills)
    return Document(f"Dry run of {study.kind}", names, str(study.suite.path), None, blocks)


def _case(case: Case) -> Card:
    lines = [f"files  {cell(', '.join([*case.files, *case.twins]), 90)}"] if case.files else []
    lines += _world(case.world)
    lines += [_assertion(text, case.weights.get(text, 1)) for text in case.assertions]
    return Card(f"{cell(case.id)}{_draft_mark(case)}: {cell(case.prompt, 80)}", list(map(Paragraph, lines)))


def _query(query: Query) -> Card:
    return Card(cell(query.text, 90), list(map(Paragraph, _world(query.world))))


def _assertion(text: str, weight: float) -> str:
    prefix = FOR_THE_JUDGE.match(text)
    line = f"{'exact' if parse(text) else 'judge'}  {cell(text[prefix.end() if prefix else 0 :], 90)}"
    if weight == 1:
        return line
    return f"{line} (weight {weight:g})" if weight else f"{line} (shown, not scored)"


def _world(world: World) -> list[str]:
    """Commands are shown whole, since people read them here before they allow them."""
    lists = {
        "mocks": [server.full_name(tool) for server in world.mcp_mocks for tool in server.tools],
        "skills": [folder.name for folder in world.skills],
        "plugins": [folder.name for folder in world.plugins],
        "env": list(world.env),
    }
    script = [world.scaffold_script.name] if world.scaffold_script else []
    return [
        *(
            f"setup  {line}"
            for command in (*script, *world.setup)
            for line in mask_secrets(command).split("\n")
        ),
        *(f"{key}  {', '.join(map(cell, names))}" for key, names in lists.items() if names),
        *(f"turn  {cell(message, 90)}" for message in world.turns),
    ]


def _draft_mark(item: Case | Query) -> str:
    return " (draft)" if item.draft else ""
