"""Code that is run although no reviewer saw it: it is downloaded or decoded first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from skill_eval.audit.code.events import Act, Event, Kind, Mark
from skill_eval.audit.flows import events_in, is_mention, match_for
from skill_eval.audit.rule import Match, Owasp, Step, rule
from skill_eval.audit.rules.execution import encoded_payload
from skill_eval.audit.rules.installers import piped_downloads
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill

_WAYS_TO_RUN = {
    Act.RUN: ("is run with no check of a checksum or a signature", Severity.CRITICAL),
    Act.INSTALL: ("is installed, or unpacked and run, with no check", Severity.WARNING),
    Act.RUN_VERIFIED: ("is run after a check of its checksum or signature", Severity.INFO),
}


def _first_runs(skill: Skill, *kinds: Kind) -> Iterator[tuple[Event, Mark]]:
    """The first time that each text of these kinds is run, unless another rule reports that line."""
    lines_reported = cache(_lines_reported)
    run_before: set[tuple[Step, Act]] = set()
    for event in events_in(skill, *_WAYS_TO_RUN):
        code, file = event.mark, event.step.file
        if code is None or code.kind not in kinds:
            continue
        origin = code.steps[0]
        lines = {file.line_number(event.step.offset)}
        if origin.file is file and len(code.steps) == 1:
            lines.add(file.line_number(origin.offset))
        if (origin, event.act) in run_before or lines & lines_reported(file):
            continue
        if not is_mention(event.step):
            run_before.add((origin, event.act))
        yield event, code


def _lines_reported(file: SkillFile) -> set[int]:
    """The lines on which SEC-004 and SEC-008 already say that something is run."""
    offsets = [found.start() for found in piped_downloads(file)]
    offsets += [match.offset or 0 for match in encoded_payload(file) if match.severity is None]
    return set(map(file.line_number, offsets))


@rule(
    code="SEC-032",
    title="Download is run in a later step",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="What a host serves reaches an interpreter or is started as a program, through variables or files. A "
    "package or an archive that is installed unchecked is a warning, and a checked download is a note.",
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
        yield match_for(
            event, f"What {host or 'a host'} serves {how}.", subject=host, severity=severity, host=host
        )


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
