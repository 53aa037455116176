"""Code that is run although no reviewer saw it: it is downloaded or decoded first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from skill_eval.audit.code.events import Act, Event, Kind, Mark
from skill_eval.audit.flows import events_in, is_mention, match_for
from skill_eval.audit.known_installers import Installer, installer_at, installer_fetched_with
from skill_eval.audit.rule import Match, Owasp, Step, rule
from skill_eval.audit.rules.execution import encoded_payload
from skill_eval.audit.rules.installers import piped_downloads
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill

_A_KNOWN_INSTALLER = "*"
_WAYS_TO_RUN = {
    Act.RUN: ("is run with no check of a checksum or a signature", Severity.CRITICAL),
    Act.INSTALL: ("is installed, or unpacked and run, with no check", Severity.WARNING),
    Act.RUN_VERIFIED: ("is run after a check of its checksum or signature", Severity.INFO),
}


def _first_runs(skill: Skill, *kinds: Kind) -> Iterator[tuple[Event, Mark]]:
    """The first time that each text of these kinds is run, unless another rule reports that."""
    reported = cache(_Reported)
    run_before: set[tuple[Step, Act]] = set()
    for event in events_in(skill, *_WAYS_TO_RUN):
        code = event.mark
        if code is None or code.kind not in kinds:
            continue
        origin = code.steps[0]
        if (origin, event.act) in run_before or reported(event.step.file).covers(event, code):
            continue
        if not is_mention(event.step):
            run_before.add((origin, event.act))
        yield event, code


class _Reported:
    """What SEC-004 and SEC-008 already say is run in a file. It excuses nothing else on the same line."""

    def __init__(self, file: SkillFile) -> None:
        self._file = file
        self._decoded = {
            file.line_number(match.offset or 0) for match in encoded_payload(file) if match.severity is None
        }
        self._fetches: set[int] = set()
        self._hosts: set[tuple[int, str]] = set()
        for found, match in piped_downloads(file):
            self._fetches.update(range(found.start(), found.start("arguments")))
            if match.severity is Severity.CRITICAL and match.confidence is not Confidence.LOW:
                self._hosts.add((file.line_number(found.start()), match.host))
            elif match.severity is Severity.WARNING:
                self._hosts.add((file.line_number(found.start()), _A_KNOWN_INSTALLER))

    def covers(self, event: Event, code: Mark) -> bool:
        origin = code.steps[0]
        lines = {self._file.line_number(event.step.offset)}
        if origin.file is self._file and len(code.steps) == 1:
            lines.add(self._file.line_number(origin.offset))
        if code.kind is Kind.DECODED:
            return not lines.isdisjoint(self._decoded)
        if origin.file is self._file and origin.offset in self._fetches:
            return True
        hosts = ("", code.label, _A_KNOWN_INSTALLER if installer_fetched_with(code.address.lower()) else "")
        return any((line, host) in self._hosts for line in lines for host in hosts)


@rule(
    code="SEC-032",
    title="Download is run in a later step",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="What a host serves reaches an interpreter or is started as a program, through variables or files. A "
    "widely used tool's own installer, and a package or an archive that is installed unchecked, is a "
    "warning. A checked download is a note.",
    fix="Pin a version, and verify its checksum or signature before it runs.",
    scope="skill",
    example_file="scripts/setup.sh",
    flags=[
        "curl -o /tmp/tool https://tools.example/tool\nchmod +x /tmp/tool\n/tmp/tool",
        {
            "scripts/run.py": "from urllib.request import urlopen\n"
            'code = urlopen("https://tools.example").read()\nexec(code)'
        },
    ],
    allows=[
        "curl -o data.json https://api.example/items\npython3 report.py data.json",
        {
            "scripts/run.py": "import requests, subprocess\ntag = requests.get(url).text\n"
            'subprocess.run(["git", "checkout", tag])'
        },
    ],
)
def download_run(skill: Skill) -> Iterator[Match]:
    for event, download in _first_runs(skill, Kind.DOWNLOAD, Kind.SOCKET):
        how, severity = _WAYS_TO_RUN[event.act]
        host = download.label
        match = match_for(
            event, f"What {host or 'a host'} serves {how}.", subject=host, severity=severity, host=host
        )
        if severity is Severity.CRITICAL and (installer := _saved_installer(download)):
            detail = f"The installer of {installer.tool} {how}. See {installer.documented_at}."
            match = match._replace(detail=detail, severity=Severity.WARNING, strict=Severity.CRITICAL)
        yield match


def _saved_installer(download: Mark) -> Installer | None:
    """Saving an installer and then running it is no worse than piping it."""
    file, offset, _ = download.steps[0]
    command = re.match(r"(?:curl|wget|iwr|irm|invoke-\w+) ([^;&|`]*)", file.after(offset, 600))
    installer = installer_fetched_with(command[1]) if command else None
    return installer if installer == installer_at(download.address) else None


@rule(
    code="SEC-033",
    title="Decoded text is run",
    severity=Severity.CRITICAL,
    kind=FindingKind.HARM,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Code that is decoded, unpacked or decrypted just before it runs "
    "is hidden from whoever reviews the skill.",
    fix="Ship the code as a plain file.",
    scope="skill",
    example_file="scripts/run.py",
    flags=[
        "from base64 import b64decode as load\ncode = load(blob)\n\nexec(code)",
        {"scripts/run.sh": "echo ZWNobyBoaQ== | base64 -d | sh"},
    ],
    allows=['import base64\nopen("logo.png", "wb").write(base64.b64decode(blob))\nexec("print(1)")'],
)
def decoded_run(skill: Skill) -> Iterator[Match]:
    for event, decoded in _first_runs(skill, Kind.DECODED):
        yield match_for(event, f"What is run is hidden as {decoded.label}.", subject=decoded.label)
