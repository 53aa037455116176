"""Auditing many skills: on all cores, in order, in flat memory, and past any one that breaks."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator, Sequence

from skill_eval.audit.engine import AuditOptions, audit_target, described, unaudited
from skill_eval.audit.rule import Match
from skill_eval.audit.rules import all_rules
from skill_eval.core import debug
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.manifest import Manifest, read_manifest

Extra = list[tuple[str, Match]]
_FEWEST_PER_WORKER = 4
_MOST_WORKERS = 60  # Windows waits on no more
_WORTH_A_POOL = 16


def matches_among(targets: Sequence[Target]) -> list[Extra]:
    """What the rules about a set of skills find, for each target."""
    found: list[Extra] = [[] for _ in targets]
    if len(targets) > 1:
        summaries = [(target.label, *_name_and_description(target)) for target in targets]
        for rule in all_rules().values():
            for index, match in rule.check(summaries) if rule.scope == "set" else ():
                found[index].append((rule.code, match))
    return found


def _name_and_description(target: Target) -> tuple[str, str]:
    if target.subject == "settings":
        return "", ""
    try:
        manifest = read_manifest(target.folder)
    except (SkillEvalError, OSError):
        manifest = Manifest("", "")  # its own audit says what is wrong
    return manifest.name[:200], manifest.description[:1024]


def audit_each(
    targets: Sequence[Target], options: AuditOptions, extras: Sequence[Extra], jobs: int = 0
) -> Iterator[AuditReport]:
    work = [(target, options, extra) for target, extra in zip(targets, extras, strict=True)]
    jobs = jobs or _cores()
    if jobs == 1 or len(targets) < _WORTH_A_POOL or debug.is_on():
        yield from (_audit_one(*job) for job in work)
        return
    from skill_eval.audit.workers import in_order

    def lost(index: int, exit_code: int | None) -> AuditReport:
        problem = f"The process that audited {targets[index].label} was ended (exit code {exit_code})."
        return _not_audited(
            targets[index], SkillEvalError(problem, "Audit it again, alone if memory is short.")
        )

    yield from in_order(_audit_one, work, min(jobs, len(targets) // _FEWEST_PER_WORKER, _MOST_WORKERS), lost)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _not_audited(target: Target, error: SkillEvalError) -> AuditReport:
    return described(unaudited(target.label, error), target)


def _audit_one(target: Target, options: AuditOptions, extra: Extra) -> AuditReport:
    gc.collect(1)  # the last skill's texts hang on a few cycles, too few to prompt a collection
    try:
        return audit_target(target, options, extra)
    except SkillEvalError as error:
        return _not_audited(target, error)
    except Exception as error:
        import traceback

        debug.log("%s", traceback.format_exc())
        hint = "This is a fault in skill-eval. Please report it, with the output of --debug."
        return _not_audited(target, SkillEvalError(f"The audit broke off: {error!r}.", hint))
