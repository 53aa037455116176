"""`skill-eval snapshot`: store a skill's audit as its baseline."""

from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.audit.policy import AuditOptions
from skill_eval.commands.shared.flags import add_policy_arguments, policy_of
from skill_eval.commands.shared.messages import command, say
from skill_eval.commands.shared.selecting import select
from skill_eval.history import baselines, checks
from skill_eval.skill.discovery import Target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a skill, a plugin, or a folder or project that holds some"
    )
    parser.add_argument(
        "--version", metavar="LABEL", help="name of the snapshot (default: metadata.version, else the time)"
    )
    add_policy_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return _save_each(args.path, args.version, policy_of(args))


@command
def save_snapshot(skill_path: str | Path, version: str | None = None) -> int:
    """Store the audit of a skill, or of each in a folder, as its baseline. Returns the exit code."""
    return _save_each(skill_path, version, AuditOptions())


def _save_each(path: str | Path, version: str | None, options: AuditOptions) -> int:
    root, skills = checks.subjects_at(path, options)
    return max(_save(target, version, options) for target in select(skills or [root], options)[0])


@command
def _save(target: Target, version: str | None, options: AuditOptions) -> int:
    label = checks.label_for(target, version)
    snapshot = checks.audited(
        target, checks.audit_one(target, options), label, checks.policy_for(target, options)
    ).snapshot
    path, replaced = baselines.save(target, snapshot)
    say(
        f"Snapshot {'replaced' if replaced else 'saved'}: {snapshot.skill_name} {snapshot.version}, "
        f"{snapshot.score}/{snapshot.grade}, {len(snapshot.findings)} finding(s) ({path})"
    )
    return 0
