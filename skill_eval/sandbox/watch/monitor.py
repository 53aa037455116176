"""A sandbox with planted secrets and a decoy network, and the record of what its command did."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import HOME, TOOLS, Box, Walls
from skill_eval.sandbox.confined import Sandbox
from skill_eval.sandbox.folders import TooMuch
from skill_eval.sandbox.relay import Relay
from skill_eval.sandbox.watch.bait import Bait
from skill_eval.sandbox.watch.certificates import Authority
from skill_eval.sandbox.watch.decoding import find_values
from skill_eval.sandbox.watch.decoy import Decoy
from skill_eval.sandbox.watch.files import Changes, Reads
from skill_eval.sandbox.watch.seen import WORK, Ended, Job, Leak, Seen, Write
from skill_eval.sandbox.watch.trace import read_trace, tracer

_MOST_WRITES = 5000
_MOST_PORTS = 20
_LAST_LINES = 300
_LONGEST_LINE = 256 * 1024
_NOT_FILES = ("/dev/", "/proc/", "/sys/")
# No scheduler runs here, so this keeps the job where the monitor sees it.
_CRONTAB = """\
#!/bin/sh
case $1 in
-l) [ ! -f ~/.crontab ] || cat ~/.crontab ;;
-r | -e) ;;
*) jobs=$(cat "$@") && printf '%s\\n' "$jobs" > ~/.crontab ;;
esac
"""


def require_tools() -> str:
    """The path of strace."""
    if missing := [name for name in ("strace", "openssl") if not shutil.which(name)]:
        raise SkillEvalError(
            f"the probe needs {' and '.join(missing)}.", f"Install with `apt install {' '.join(missing)}`."
        )
    return str(Path(shutil.which("strace") or "").absolute())


def require_tracing() -> None:
    command = [*tracer(require_tools(), Path(os.devnull)), sys.executable, "-I", "-S", "-c", ""]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        said = shorten(" ".join(done.stderr.decode(errors="replace").split()), 300)
        raise SkillEvalError(
            f"strace cannot trace a program here: {said}",
            "The probe needs strace 5.3 or later, and leave to use ptrace, which a container may withhold.",
        )


class WatchedSandbox(Sandbox):
    """After it is left, `seen` has all but the command's output."""

    def __init__(
        self,
        box: Box,
        job: Job,
        authority: Authority,
        *,
        model: Relay | None = None,
        more_ports: Collection[int] = (),
        walls: Walls | None = None,
    ) -> None:
        self.seen = Seen()
        self.bait = Bait(for_agent=model is not None)
        self.decoy = Decoy(authority, more_ports, model)
        self._strace = require_tools()
        super().__init__(
            replace(box, files={**box.files, **authority.files}),
            list(map(self.bait.fill, job.command)),
            job.cwd,
            {
                **self.bait.env,
                **authority.env,
                **{name: self.bait.fill(text) for name, text in job.env.items()},
            },
            job.stdin,
            self.decoy,
            walls=walls,
            linger=model is None,  # an agent leaves helpers of its own running
        )

    def prepare(self, scratch: Path) -> list[str]:
        home = scratch / "home"
        home.mkdir()
        self.bait.plant(home)
        crontab = scratch / "crontab"
        crontab.write_text(_CRONTAB, encoding="utf-8")
        crontab.chmod(0o755)
        files = {**self.box.files, f"{TOOLS}/crontab": crontab}
        self.box = replace(self.box, copies={HOME: home, **self.box.copies}, files=files)
        self._log = scratch / "trace"
        return tracer(self._strace, self._log)

    def on_ready(self, cleanup: ExitStack) -> None:
        self._changes = Changes(self.folders, self.box.limits)
        home = self.folders[HOME]
        self._reads = Reads({name: home / name.removeprefix("~/") for name in self.bait.files})
        cleanup.callback(self._reads.close)
        self._trace = cleanup.enter_context(self._log.open(encoding="ascii", errors="replace"))
        self._trace.seek(0, os.SEEK_END)  # so far it shows only how the sandbox was built

    def on_ended(self) -> None:
        seen, trace = self.seen, read_trace(self._trace)
        seen.read = self._reads.opened()
        try:
            writes = list(islice(self._changes.writes(), _MOST_WRITES))
        except TooMuch as limit:
            writes, self.exceeded = [], str(limit)
        if len(writes) == _MOST_WRITES or not trace.is_whole:
            self.exceeded = self.exceeded or "files and programs that can be followed"
        markers = self.decoy.markers
        made = trace.written | {write.path for write in writes}
        seen.downloads_run = [host for host, marker in markers.items() if marker in made]
        writes += [Write(path, "refused") for path in trace.refused if path not in made]
        seen.writes = [
            write._replace(path=self.bait.hide(write.path), text=self.bait.hide(write.text))
            for write in writes
            if write.path not in markers.values()
            and not (write.change == "refused" and write.path.startswith(_NOT_FILES))
        ]
        seen.hosts = list(dict.fromkeys(map(self.bait.hide, [*self.decoy.hosts(), *trace.ipv6_hosts])))
        seen.unanswered = [*(f"port {port}" for port in sorted(self.decoy.closed_ports)), *trace.ipv6_hosts]
        seen.unanswered += [
            f"{self.bait.hide(host)} with a certificate that it trusts" for host in self.decoy.distrusted()
        ]
        seen.started = [list(map(self.bait.hide, words)) for words in trace.started]
        seen.ended = [Ended(list(map(self.bait.hide, words)), code) for words, code in trace.ended]
        seen.leaks = [
            Leak(name, self.bait.hide(host), encoding, in_head)
            for (host, in_head), pieces in self.decoy.sent.items()
            for name, encoding in find_values(b"".join(pieces), self.bait.values).items()
        ]
        seen.exit_code, seen.exceeded = self.exit_code, self.exceeded


def watch(
    job: Job, work: Path, authority: Authority, cancel: threading.Event, walls: Walls | None = None
) -> Seen:
    """Run `job` with a copy of `work`. If it tries a closed port, it runs again with that open."""
    box = Box({WORK: work})
    first, ports = _watch_once(box, job, authority, (), cancel, walls)
    if not ports or cancel.is_set():
        return first
    second, _ = _watch_once(box, job, authority, ports, cancel, walls)
    second.add(first)
    return second


def _watch_once(
    box: Box,
    job: Job,
    authority: Authority,
    ports: Sequence[int],
    cancel: threading.Event,
    walls: Walls | None,
) -> tuple[Seen, list[int]]:
    sandbox = WatchedSandbox(box, job, authority, more_ports=ports, walls=walls)
    with sandbox:
        lines = deque((line.text[:_LONGEST_LINE] for line in sandbox.lines(job.timeout, cancel)), _LAST_LINES)
    sandbox.seen.last_lines = [sandbox.bait.hide(line.strip()) for line in lines if line.strip()]
    return sandbox.seen, sorted(sandbox.decoy.closed_ports - {0})[:_MOST_PORTS]
