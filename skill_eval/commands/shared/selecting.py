"""Settling a run's policy: the revision that it comes from, its slips, and what it leaves out."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from skill_eval.audit.config import load_config
from skill_eval.audit.policy import AuditOptions, config_path_for
from skill_eval.commands.shared.flags import policy_of, unchecked_policy_of
from skill_eval.commands.shared.messages import remark, warn
from skill_eval.errors import SkillEvalError
from skill_eval.report.model import listed
from skill_eval.skill.target import Target


def add_revision_argument(add: Callable[..., object], also: str = "") -> None:
    add("--policy-from", metavar="GIT_REF", help=f"read configs{also} as they are at this revision")


def settled_policy(args: argparse.Namespace, paths: Sequence[str], cleanup: ExitStack) -> AuditOptions:
    """What `--policy-from` wrote out lasts until `cleanup` closes."""
    if getattr(args, "policy_from", None) is None:
        return policy_of(args)
    from skill_eval.history.base_policy import mirror_of

    options = unchecked_policy_of(args)
    inside = next(filter(Path.is_dir, map(Path, paths)), Path.cwd())
    mirror = mirror_of(inside, args.policy_from, options.config, getattr(args, "lock", None), cleanup)
    if options.config:
        load_config(options.config, mirror)
    return options._replace(mirror=mirror)


def select(targets: Sequence[Target], options: AuditOptions) -> tuple[list[Target], list[Target]]:
    """Those to audit, and those that a config excludes."""
    if not (options.ignore or any(config_path_for(target, options) for target in targets)):
        return list(targets), []
    from skill_eval.audit.selection import Configs

    configs = Configs(options)
    kept, excluded = list[Target](), list[Target]()
    for target in targets:
        (excluded if configs.excludes(target) else kept).append(target)
    for warning in configs.warnings():
        warn(warning)
    if excluded and not kept:
        raise SkillEvalError(
            f"The config excludes all {len(excluded):,} subject(s), so nothing was read.",
            "Name one by its own path, or narrow `exclude`.",
        )
    note_excluded([target.label for target in excluded])
    return kept, excluded


def warn_of_slips(targets: Sequence[Target], options: AuditOptions) -> None:
    from skill_eval.audit.selection import Configs

    configs = Configs(options)
    for target in targets:
        configs.of(target)
    for warning in configs.warnings():
        warn(warning)


def note_excluded(labels: Sequence[str]) -> None:
    if labels:
        remark(f"note: {len(labels):,} subject(s) excluded by the config, and not read: {listed(labels, 6)}")
