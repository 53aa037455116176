"""`skill-eval approve`: record in the lock what was reviewed."""

from __future__ import annotations

import argparse
from contextlib import ExitStack

from skill_eval.commands.shared.flags import policy_of
from skill_eval.commands.shared.lock_flags import add_lock_arguments
from skill_eval.commands.shared.messages import say, warn
from skill_eval.commands.shared.selecting import note_excluded
from skill_eval.errors import SkillEvalError
from skill_eval.history.approving import approve
from skill_eval.history.lock_scope import scope_of
from skill_eval.report.model import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_lock_arguments(parser)
    parser.add_argument(
        "--reason", default="", help="why it is accepted; needed for anything that the audit blocks"
    )


def run(args: argparse.Namespace) -> int:
    options = policy_of(args)
    with ExitStack() as cleanup:
        scope = scope_of(args.lock, args.paths, args.installed, args.include_all, cleanup)
        for warning in scope.settle(options, {}).warnings():
            warn(warning)
        note_excluded(scope.excluded)
        outcome = approve(scope, options, args.reason.strip())
    if outcome.blocked:
        lines = [f"{source}: {obstacle}" for source, obstacles in outcome.blocked for obstacle in obstacles]
        share = f"{len(outcome.blocked):,} of {len(scope.targets):,}"
        raise SkillEvalError(
            f"The audit blocks {share}, so the lock was left as it is.",
            "\n".join([*lines, 'Mend that, or accept it: skill-eval approve PATH --reason "why"']),
            exit_code=1,
        )
    for new in outcome.recorded:
        findings = {(found.code, found.title) for found in new.findings}
        say(f"Approved {new.source} ({new.subject}): {len(new.files):,} file(s), {len(findings)} finding(s)")
        if ignored := scope.ignored_by_git(new):
            warn(
                f"`verify` will fail in another checkout, since git ignores some approved files of "
                f"{new.source}: {listed(ignored, 3)}. Remove them and approve again."
            )
    for old in outcome.removed:
        say(f"Removed {old.source} ({old.subject})")
    counts = f"{len(outcome.recorded):,} approved, {outcome.unchanged:,} unchanged"
    say(f"{args.lock}: {counts}, {len(outcome.removed):,} removed.")
    return 0
