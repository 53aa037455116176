"""Auditing many skills: on all cores, in order, in flat memory, and past any one that breaks."""

from __future__ import annotations

import gc
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from skill_eval.audit.engine import AuditOptions, audit_target, unaudited
from skill_eval.audit.rule import Match
from skill_eval.audit.rules import all_rules
from skill_eval.core import debug
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.manifest import Manifest, read_manifest

Extra = list[tuple[str, Match]]
_SKILLS_PER_TASK = 4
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
    try:
        manifest = read_manifest(target.folder)
    except (SkillEvalError, OSError):
        manifest = Manifest("", "")  # its own audit says what is wrong
    return manifest.name[:200], manifest.description[:1024]


def audit_each(
    targets: Sequence[Target], options: AuditOptions, extras: Sequence[Extra], jobs: int = 0
) -> Iterator[AuditReport]:
    work = zip(targets, extras, strict=True)
    jobs = jobs or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
    if jobs == 1 or len(targets) < _WORTH_A_POOL or debug.is_on():
        yield from (_audit_one(target, options, extra) for target, extra in work)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    jobs = min(jobs, len(targets) // _SKILLS_PER_TASK)
    pool = ProcessPoolExecutor(jobs, initializer=_leave_with_parent)
    running: deque[Future[list[AuditReport]]] = deque()
    try:
        while (task := list(islice(work, _SKILLS_PER_TASK))) or running:
            if task:
                running.append(pool.submit(_audit_task, task, options))
            if not task or len(running) > 16 * jobs:
                yield from running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_with_parent() -> None:
    """A worker would otherwise print a traceback on Ctrl-C, and outlive a killed parent."""
    import multiprocessing
    import signal
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _audit_task(task: list[tuple[Target, Extra]], options: AuditOptions) -> list[AuditReport]:
    return [_audit_one(target, options, extra) for target, extra in task]


def _audit_one(target: Target, options: AuditOptions, extra: Extra) -> AuditReport:
    gc.collect(1)  # the last skill's texts hang on a few cycles, too few to prompt a collection
    try:
        return audit_target(target, options, extra)
    except SkillEvalError as error:
        return unaudited(target.label, error)
    except Exception as error:
        import traceback

        debug.log("%s", traceback.format_exc())
        hint = "This is a fault in skill-eval. Please report it, with the output of --debug."
        return unaudited(target.label, SkillEvalError(f"The audit broke off: {error!r}.", hint))
