"""The `skill-eval` command line. Each command is whole in the module of its name."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from skill_eval import __version__
from skill_eval.commands.shared.messages import command, remark
from skill_eval.core import debug
from skill_eval.core.signals import stops_as_interrupts

if TYPE_CHECKING:
    from skill_eval.schemas import AuditReport

COMMANDS = {
    "audit": "Check skills for security, permission and structure problems",
    "probe": "Audit skills, and watch their commands run in a sandbox",
    "rules": "List the audit's rules, or explain one",
    "init": "Write starter eval files for a skill",
    "functional": "Measure what a skill adds to an agent's results",
    "trigger": "Measure whether an agent picks a skill up when it should",
    "compare": "Measure two skills on the same cases, or gate a change to one",
    "show": "Print what the agent did in a stored trial",
    "improve": "Rewrite a skill's description or body, and try that on held-out cases",
    "report": "Grade a skill on its audit, functional and trigger results",
    "bench": "Measure what a skill adds on tasks that a server verifies",
    "snapshot": "Store a skill's audit as a baseline",
    "regression": "Show what got worse since a baseline or a git revision",
    "lifecycle": "Show which of a skill's files and capabilities changed",
    "approve": "Record reviewed skills in a lock file",
    "verify": "Check that skills are as they were approved",
    "doctor": "Say which agents and sandboxes are usable here",
}
# With no width, argparse imports shutil to ask for one, which is a thirtieth of a small audit.
_HELP = partial(argparse.HelpFormatter, width=79)


def build_parser(commands: Collection[str] = COMMANDS, list_all: bool = True) -> argparse.ArgumentParser:
    """Only `commands` get their arguments, so that a run imports no other command."""
    parser = argparse.ArgumentParser(
        prog="skill-eval",
        description="Is this Agent Skill safe, and does it make the agent better?",
        formatter_class=_HELP,
    )
    parser.add_argument("--version", action="version", version=f"skill-eval {__version__}")
    parser.add_argument("--debug", action="store_true", help="log each step to standard error")
    parser.add_argument("--debug-log", metavar="FILE", help="log each step to FILE, overwriting it")
    subparsers = parser.add_subparsers(prog="skill-eval", dest="command", metavar="COMMAND")
    for name in COMMANDS if list_all else commands:
        summary = COMMANDS[name]
        subparser = subparsers.add_parser(
            name, help=summary, description=f"{summary}.", formatter_class=_HELP
        )
        if name in commands:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    try:
        return _main(words, owns_process=argv is None)
    finally:
        try:
            sys.stderr.flush()
        except OSError:
            _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Without this, Python fails to flush it at exit, and ends with 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _main(words: list[str], owns_process: bool) -> int:
    if sys.stdout is None:
        remark("error: standard output is closed. To discard it, send it to /dev/null.")
        return 2
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8, as with --output, whatever the system's own encoding is.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    if owns_process:
        # Collecting garbage while starting and ending is a tenth of a small audit.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    parser = build_parser(set(words) & COMMANDS.keys(), list_all=not words or words[0] not in COMMANDS)
    try:
        try:
            args = parser.parse_args(words)
        finally:
            sys.stdout.flush()  # --help and --version print, and then exit
        if args.command is None:
            parser.print_help()
            exit_code = 0
        else:
            with stops_as_interrupts():
                exit_code = _run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        remark("")
        remark("interrupted")
        return 130
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):  # the reader left
            return 141
        remark(f"error: standard output cannot be written: {error.strerror}.")
        return 2
    return exit_code


@command
def _run(args: argparse.Namespace) -> int:
    with debug.logging_to(args.debug, args.debug_log):
        debug.log("skill-eval %s, command %s", __version__, args.command)
        exit_code: int = args.run(args)
        return exit_code


def run_audit(
    skill_path: str | Path,
    verbose: bool = False,
    ignore_codes: Iterable[str] | None = None,
    extra_safe_domains: Iterable[str] | None = None,
    include_all: bool = False,
) -> AuditReport:
    """Audit one skill folder. The report always holds every finding, so `verbose` changes nothing."""
    from skill_eval.audit.engine import AuditOptions, audit_skill

    options = AuditOptions(
        ignore=frozenset(ignore_codes or ()),
        allowlist=frozenset(extra_safe_domains or ()),
        include_all=include_all,
    )
    return audit_skill(Path(skill_path), options)
