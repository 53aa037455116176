"""`skill-eval probe`: audit skills, and watch their commands run in a sandbox."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from skill_eval.audit.batch import matches_among
from skill_eval.commands.audit import add_common_arguments, on_targets, publish
from skill_eval.commands.shared.flags import policy_of
from skill_eval.commands.shared.messages import remark, show_progress
from skill_eval.commands.shared.selecting import select
from skill_eval.errors import SkillEvalError
from skill_eval.evals.options import require_positive
from skill_eval.probe.engine import Probe
from skill_eval.report.results.probe import Probes
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.watch.backends import IMAGE, OnBubblewrap, OnDocker, choose_backend
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    add = parser.add_argument_group("sandbox").add_argument
    add(
        "--sandbox", choices=("auto", "bwrap", "docker"), default="auto", help="default: the first that works"
    )
    add("--image", help="Docker's image, with Python, strace and OpenSSL (default: one built on first use)")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each command (default: 10)")
    add = parser.add_argument_group("agent").add_argument
    add("--agent", help="also have claude, codex, gemini or opencode use each skill")
    add("--model", help="the agent's model (default: its own choice)")
    add("--agent-timeout", type=float, default=180, metavar="SECONDS", help="for each skill (default: 180)")
    add("--confine", action="store_true", help="has no effect, since the probe always confines")


def run(args: argparse.Namespace) -> int:
    require_positive("--timeout", args.timeout)
    require_positive("--agent-timeout", args.agent_timeout)
    if args.model and not args.agent:
        raise SkillEvalError("--model needs --agent.")
    if args.agent and (args.sandbox == "docker" or args.image):
        raise SkillEvalError("--agent runs only on bubblewrap.", "Leave out --agent to use Docker.")
    if args.image and args.sandbox == "bwrap":
        raise SkillEvalError("--image is for --sandbox docker.")
    return on_targets(args, _probe_targets)


def _probe_targets(targets: list[Target], args: argparse.Namespace, unopened: list[AuditReport]) -> int:
    options = policy_of(args)._replace(min_score=args.min_score)
    targets, excluded = select(targets, options)
    with scratch_folder() as scratch:
        probe = _probe(args, scratch)

        def reports() -> Iterator[AuditReport]:
            for number, (target, extra) in enumerate(zip(targets, matches_among(targets), strict=True), 1):
                show_progress(f"probing {number:,} of {len(targets):,}")
                report = probe.report(target, options, extra)
                show_progress("")
                yield report

        return publish(chain(reports(), unopened), args, Probes, excluded)


def _probe(args: argparse.Namespace, scratch: Path) -> Probe:
    name = "bwrap" if args.agent else "docker" if args.image else args.sandbox
    backend, agent = choose_backend(name, args.image, scratch), None
    if isinstance(backend, OnDocker) and backend.lacks_image():
        remark(f"Building the image {IMAGE}. That is done once, and takes a few minutes.")
        backend.build_image()
    if args.agent and isinstance(backend, OnBubblewrap):
        from skill_eval.probe.agent import Agent

        agent = Agent(args.agent, args.model, args.agent_timeout, backend.authority)
    return Probe(backend, args.timeout, args.jobs or min(os.cpu_count() or 1, 8), agent)
