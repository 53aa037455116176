"""A dry run, and the progress line of a real one."""

from __future__ import annotations

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.evals.cases import Case, Query
from skill_eval.evals.engine import Progress
from skill_eval.evals.study import Plan
from skill_eval.grading.language import parse
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import cell, count, dollars, paragraphs


def render_plan(plan: Plan, paint: Painter) -> str:
    study, workload = plan.study, plan.workload
    title = f"Dry run of {study.kind}: {', '.join(skill.name for skill in study.skills)}"
    calls = f"{count(workload.agent_calls, 'agent call')} and {count(workload.judge_calls, 'judge call')}"
    stored = f" {count(workload.stored, 'trial')} would come from the store." if workload.stored else ""
    remarks = [
        *(f'Not scored: "{cell(entry.id)}": {entry.reason}' for entry in study.suite.skipped),
        *(printable(f"warning: {warning}") for warning in study.warnings),
        *(printable_lines(f"The run would be refused: {obstacle}") for obstacle in plan.obstacles),
    ]
    return paragraphs(
        [paint(printable(title), "bold"), printable(str(study.suite.path))],
        [line for item in study.suite.items for line in _item(item)],
        [paint(remark, "yellow") for remark in remarks],
        [printable(f"A run on {plan.agent} would make {calls}, before any retry.{stored}")],
    )


def render_progress(label: str, progress: Progress) -> str:
    parts = [f"{label}: {progress.done}/{progress.total} trials"]
    if progress.errored:
        parts.append(f"{progress.errored} errored")
    parts.append(f"about {dollars(progress.spent)}")
    if progress.seconds_left is not None:
        minutes, seconds = divmod(round(progress.seconds_left), 60)
        parts.append(f"{minutes}:{seconds:02d} left")
    return ", ".join(parts)


def _item(item: Case | Query) -> list[str]:
    draft = " (draft)" if item.draft else ""
    if isinstance(item, Query):
        return [f"  {'load   ' if item.should_trigger else 'no load'}  {cell(item.text, 90)}{draft}"]
    lines = [f"  - {cell(item.id)}{draft}: {cell(item.prompt, 80)}"]
    lines += [f"      files  {cell(', '.join(item.files), 90)}"] if item.files else []
    return lines + [
        f"      {'exact' if parse(text) else 'judge'}  {cell(text, 90)}" for text in item.assertions
    ]
