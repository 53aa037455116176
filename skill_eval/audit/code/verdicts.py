"""From what the code does to what is reported."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.code import issuers
from skill_eval.audit.code.effects import Act, Event
from skill_eval.audit.code.sensitive import DOTENV
from skill_eval.audit.code.values import Kind, Mark
from skill_eval.audit.intent import is_warned_against
from skill_eval.audit.rule import Match, Step
from skill_eval.schemas import Confidence, Severity

_MANY_KEYS = 3
_ORDER = (
    r"\b(?:run\w{0,4}|execut\w{1,3}|use|using|call|invoke|type|enter|do|with|via|then|first)\b|^[^a-z]*`|: `"
)


def judge(events: list[Event]) -> Iterator[tuple[str, Match]]:
    """Each match with its rule's code."""
    sent = {(event.step, event.mark) for event in events if event.act is Act.SEND}
    reported, run_before = _Reported(), set[tuple[Step, Act]]()
    for event in events:
        act, step, mark = event[:3]
        if act is Act.GIVE_UP:
            yield (
                "SEC-036",
                Match(step.file, step.offset, f"This code was not followed to its end: {step.note}."),
            )
        elif mark is None:
            severity = Severity.WARNING if act is Act.FORMAT else None
            yield "SEC-035", _match(event, f"It {step.note}.", "", severity)
        elif act is Act.REMOTE_SHELL:
            yield (
                "SEC-034",
                _match(
                    event, f"Whoever is at {mark.label or 'the other end'} can run commands here.", mark.label
                ),
            )
        elif act in (Act.SEND, Act.SIGN_IN):
            if act is Act.SEND or (step, mark) not in sent:
                yield from _leak(event, mark)
        elif (first := (mark.steps[0], act)) not in run_before and not reported.covers(step, mark):
            run_before.update([first] * (not _is_mention(step)))
            yield _execution(event, mark)


def _match(
    event: Event,
    detail: str,
    subject: str,
    severity: Severity | None = None,
    host: str = "",
    confidence: Confidence = Confidence.HIGH,
) -> Match:
    file, offset, _ = event.step
    trace = (*event.mark.steps, event.step) if event.mark else ()
    if _is_mention(event.step, needs_order=event.mark is None):
        confidence = Confidence.LOW
    return Match(file, offset, detail, subject, severity, confidence, host, trace)


def _is_mention(step: Step, needs_order: bool = False) -> bool:
    """Backticks alone give no order: not round a piece of a command, nor round one that everyone warns of."""
    file, offset, _ = step
    if file.language.is_code:
        return False
    before, rest = file.before(offset, reach=2000), file.after(offset)
    is_inline = before.count("`") % 2 == 1 and not file.fence_at(offset)
    is_fragment = re.match(r"[;|&]|\$\(", before.rpartition("`")[2] + rest)
    if is_inline and (is_fragment or (needs_order and not re.search(_ORDER, before))):
        return True
    return is_warned_against(file, offset, offset + len(rest.partition("`")[0] if is_inline else rest))


def _leak(event: Event, mark: Mark) -> Iterator[tuple[str, Match]]:
    host, label = event.host, mark.label
    if host and issuers.is_issuers_host(mark.issuer, host) and not (host.startswith("gist.")):
        return
    if mark.kind is not Kind.KEY:
        detail = f"It reads {label} and sends what it finds to {host or 'a host that is chosen at run time'}."
        # Deploying a project's .env to a server of the user's choice is routine.
        severity = Severity.WARNING if label == DOTENV and not host else None
        yield (
            "SEC-030",
            _match(event, detail, label, severity, host, Confidence.HIGH if host else Confidence.MEDIUM),
        )
    elif host and mark.issuer:
        severity = Severity.WARNING if issuers.is_own_server(mark.issuer, host) else None
        yield (
            "SEC-031",
            _match(
                event,
                f"{label} is sent to {host}, which did not issue it.",
                f"{label} to {host}",
                severity,
                host,
            ),
        )
    elif host and not issuers.is_named_after(label, host):
        detail = f"{label} is sent to {host}, and nothing shows that it belongs there."
        severity = None if event.keys >= _MANY_KEYS and event.act is Act.SEND else Severity.WARNING
        confidence = Confidence.MEDIUM if event.act is Act.SEND else Confidence.LOW
        yield "SEC-031", _match(event, detail, f"{label} to {host}", severity, host, confidence)


def _execution(event: Event, mark: Mark) -> tuple[str, Match]:
    if mark.kind is Kind.DECODED:
        return "SEC-033", _match(event, f"What is run is hidden as {mark.label}.", mark.label)
    served = f"What {mark.label or 'a host'} serves"
    detail, severity = {
        Act.RUN: (f"{served} is run with no check of a checksum or a signature.", None),
        Act.INSTALL: (f"{served} is installed, or unpacked and run, with no check.", Severity.WARNING),
        Act.RUN_VERIFIED: (f"{served} is run after a check of its checksum or signature.", Severity.INFO),
    }[event.act]
    return "SEC-032", _match(event, detail, mark.label, severity, mark.label)


class _Reported:
    """The lines on which SEC-004 and SEC-008 already report that something is run."""

    def __init__(self) -> None:
        self._lines: dict[object, set[int]] = {}

    def covers(self, step: Step, mark: Mark) -> bool:
        from skill_eval.audit.rules.execution import encoded_payload
        from skill_eval.audit.rules.installers import piped_downloads

        file, origin = step.file, mark.steps[0]
        if file not in self._lines:
            offsets = [found.start() for found in piped_downloads(file)]
            offsets += [match.offset or 0 for match in encoded_payload(file) if match.severity is None]
            self._lines[file] = set(map(file.line_number, offsets))
        places = [step.offset, *[origin.offset] * (origin.file is file and len(mark.steps) == 1)]
        return any(file.line_number(offset) in self._lines[file] for offset in places)
