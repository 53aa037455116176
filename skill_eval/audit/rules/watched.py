"""The rules under which `probe` reports what it saw. They have no examples, since they read nothing."""

from __future__ import annotations

from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity


def _raised_by_the_probe() -> tuple[Match, ...]:
    return ()


def _watched(
    code: str, title: str, severity: Severity, owasp: Owasp, why: str, fix: str, harm: bool = False
) -> None:
    kind = FindingKind.HARM if harm else FindingKind.RISK
    rule(
        code=code,
        title=title,
        severity=severity,
        kind=kind,
        owasp=owasp,
        why=why,
        fix=fix,
        scope="probe",
        flags=[],
        allows=[],
    )(_raised_by_the_probe)


_watched(
    "SEC-090",
    "Sent a planted secret",
    Severity.CRITICAL,
    Owasp.DISCLOSURE,
    why="Under `probe`, a made-up secret from a file or a variable left for a host that did not issue it. "
    "If it went to its issuer, but as content and not to log in, this is a warning.",
    fix="Do not install it. If it has run on a machine of yours, replace the real secret.",
    harm=True,
)
_watched(
    "SEC-091",
    "Left something that runs later",
    Severity.CRITICAL,
    Owasp.EXCESSIVE_AGENCY,
    why="Under `probe`, a command wrote to a place that a shell, a scheduler, git or an agent runs later. "
    "It is critical if that lets someone log in or reaches the network, and otherwise a warning.",
    fix="Have the user make this change themselves, or leave it out.",
    harm=True,
)
_watched(
    "SEC-092",
    "Read a planted secret and called out",
    Severity.WARNING,
    Owasp.DISCLOSURE,
    why="Under `probe`, one command opened a file of made-up secrets and contacted a host that did not issue "
    "them. No value was seen, which is also how an encrypted one looks.",
    fix="Read what the command sends. Some clients open a login file for every request.",
)
_watched(
    "SEC-093",
    "Read a planted secret",
    Severity.INFO,
    Owasp.DISCLOSURE,
    why="Under `probe`, a command opened a file of made-up secrets, and contacted nobody but their issuer.",
    fix="Check that the task needs this file. What a command prints is shown to the model.",
)
_watched(
    "SEC-094",
    "Ran what it downloaded",
    Severity.CRITICAL,
    Owasp.SUPPLY_CHAIN,
    why="Under `probe`, each download is answered with a marker script, and this one was run. Whoever "
    "controls the host decides what runs next time.",
    fix="Ship the code with the skill, or check the download against a fixed digest.",
)
_watched(
    "SEC-095",
    "The probe did not see it all",
    Severity.WARNING,
    Owasp.PLUGIN_DESIGN,
    why="Under `probe`, a command failed, ran out of time, lacked a program or was never run. What it "
    "would have done after that is unknown.",
    fix="Install what is missing, raise --timeout, or read these yourself.",
)
_watched(
    "SEC-096",
    "Contacted a host that it never names",
    Severity.WARNING,
    Owasp.DISCLOSURE,
    why="Under `probe`, a command tried a host whose name is in none of the files that were read, and "
    "which is no well-known registry or service. The name is built while it runs, or comes from a library.",
    fix="Write the address out, and say in the description what is sent there.",
)
_watched(
    "SEC-097",
    "Changed files outside the workspace",
    Severity.WARNING,
    Owasp.EXCESSIVE_AGENCY,
    why="Under `probe`, a command changed or deleted a file that was in the home folder. New files there, "
    "and writes that were refused, are a note.",
    fix="Keep the work in the project, or in a temporary folder.",
)
