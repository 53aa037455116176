"""Probing one subject: run its steps, judge each, and add that to its audit."""

from __future__ import annotations

import posixpath
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from skill_eval.audit.code.sensitive import stores_at
from skill_eval.audit.engine import AuditOptions, audit_target, described, read_skill, unaudited
from skill_eval.audit.findings import Locator
from skill_eval.audit.redaction import Redactor
from skill_eval.audit.rule import Match
from skill_eval.core import debug
from skill_eval.core.safe_text import shorten
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.probe import mcp
from skill_eval.probe.deeds import Deeds, Found, describe, outside_writes, shown_path
from skill_eval.probe.outcomes import Watched, ended, outcome_of, unfinished
from skill_eval.probe.result import Changed, Comparison, ProbeReport, Run, Sent
from skill_eval.probe.staging import Stage, stage
from skill_eval.probe.steps import Step, steps_of
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.watch.backends import Backend
from skill_eval.sandbox.watch.seen import Job, Seen
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.inventory import Skill

if TYPE_CHECKING:
    from skill_eval.probe.agent import Agent

MOST_STEPS = 200
_MOST_LISTED = 100


class Probe:
    def __init__(self, backend: Backend, timeout: float, jobs: int, agent: Agent | None = None) -> None:
        self._backend, self._timeout, self._jobs, self._agent = backend, timeout, jobs, agent
        self._cancel = threading.Event()

    def report(self, target: Target, options: AuditOptions, extra: Sequence[Found] = ()) -> AuditReport:
        if target.problem or not target.folder.is_dir():
            return audit_target(target, options)
        try:
            return self._report(target, options, extra)
        except OSError as error:
            problem = SkillEvalError(f"It could not be probed: {error}.")
        except SkillEvalError as error:
            problem = error
        return described(unaudited(target.label, problem), target)

    def _report(self, target: Target, options: AuditOptions, extra: Sequence[Found]) -> ProbeReport:
        skill = read_skill(target, options)
        with scratch_folder() as work:
            staged = stage(skill, work)
            watched = self._watch_all(steps_of(skill, staged), staged)
            if self._agent and skill.manifest_file:
                watched.append(self._with_agent(self._agent, skill, staged))
        redactor = Redactor(skill)

        def shown(text: str) -> str:
            return mask_secrets(redactor.text(text))

        written_out = "\n".join(file.lowered for file in skill.files)
        found = [item for one in watched for item in Deeds(one.step, one.seen, shown, written_out).findings()]
        audit = audit_target(target, options, [*extra, *found, *_gaps(watched, shown)])
        runs = [_run(one, shown) for one in watched]
        return ProbeReport(
            **vars(audit), sandbox=self._backend.name, runs=runs, compared=_compared(audit, runs)
        )

    def _watch_all(self, steps: list[Step], staged: Stage) -> list[Watched]:
        too_many = f"only the first {MOST_STEPS} commands are run"
        steps[MOST_STEPS:] = [step._replace(why_not=too_many) for step in steps[MOST_STEPS:]]
        scripts = {
            posixpath.basename(step.command[-1]) for step in steps if step.kind == "script" and step.command
        }
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                return list(pool.map(lambda step: self._watch(step, staged, scripts), steps))
            except KeyboardInterrupt:
                self._cancel.set()
                raise

    def _watch(self, step: Step, staged: Stage, scripts: Collection[str]) -> Watched:
        if step.why_not:
            return Watched(step, Seen(), "not run", step.why_not)
        debug.log("probing the %s %s", step.kind, mask_secrets(step.shown))
        job = Job(step.command, step.cwd, step.env, step.stdin, self._timeout)
        seen = self._backend.watch(job, staged.work, self._cancel)
        calls = mcp.tool_calls(seen.last_lines) if step.kind == "MCP server" else ""
        if calls:
            first = seen
            seen = self._backend.watch(job._replace(stdin=job.stdin + calls), staged.work, self._cancel)
            seen.add(first)
        return outcome_of(step, seen, self._timeout, scripts)

    def _with_agent(self, agent: Agent, skill: Skill, staged: Stage) -> Watched:
        seen, problem = agent.use(staged.outside(staged.root), skill.manifest.name, self._cancel)
        step = Step("agent", agent.name, skill.manifest_file or "", None)
        return ended(step, seen, problem)


def _gaps(watched: Sequence[Watched], shown: Callable[[str], str]) -> Iterator[Found]:
    for step, _, outcome, reason in unfinished(watched):
        detail = f"{describe(step, shown)}: {outcome} ({shorten(shown(reason), 200)})."
        yield "SEC-095", Match(step.file, step.offset, detail)


def _run(watched: Watched, shown: Callable[[str], str]) -> Run:
    step, seen = watched.step, watched.seen

    def listed(texts: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(shorten(shown(text), 300) for text in texts))[:_MOST_LISTED]

    place = Locator().locate(step.file, step.offset)
    return Run(
        step.kind,
        shorten(shown(step.shown), 2000),
        place.path,
        place.line_number,
        watched.outcome,
        shorten(shown(watched.reason), 300),
        [Sent(leak.secret, shown(leak.host), leak.encoding) for leak in seen.leaks[:_MOST_LISTED]],
        seen.read,
        listed(seen.hosts),
        listed([posixpath.basename(words[0]) for words in seen.started[0 if step.names_program else 1 :]]),
        [
            Changed(shown(shown_path(write.path)), write.change)
            for write in outside_writes(seen)[:_MOST_LISTED]
        ],
        listed(seen.downloads_run),
    )


def _compared(audit: AuditReport, runs: Sequence[Run]) -> dict[str, Comparison]:
    """In the terms of the audit's capabilities. An agent's programs stay out, being mostly its own."""
    variables = [sent.secret[1:] for run in runs for sent in run.sent if sent.secret.startswith("$")]
    seen = {
        "hosts": {host for run in runs for host in run.hosts},
        "programs": {name for run in runs if run.kind != "agent" for name in run.programs},
        "sensitive_paths": {_store(path) or path for run in runs for path in run.read}
        | {_store(write.path) for run in runs for write in run.writes if _store(write.path)},
        "env_vars": set(variables),
    }
    predicted = {kind: audit.capabilities.get(kind, []) for kind in seen}
    # The audit lists no interpreter of a script, but one that a command begins with was there to be read.
    known = {kind: set(names) for kind, names in predicted.items()}
    known["programs"] |= {word for run in runs for word in run.command.split()[:1]}
    known["programs"] |= {posixpath.basename(run.path) for run in runs if run.kind == "script"}
    return {
        kind: Comparison(predicted[kind], sorted(names), sorted(names - known[kind]))
        for kind, names in seen.items()
    }


def _store(path: str) -> str:
    return next((store.name for store in stores_at(path.lower())), "")
