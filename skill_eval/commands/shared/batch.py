"""Running a live command on each skill in a folder, and on each agent that is named."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from skill_eval.commands.shared.member import Member, as_member
from skill_eval.commands.shared.messages import command, remark
from skill_eval.commands.shared.publishing import choose_destination
from skill_eval.core.paths import skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.report.results.batch import Batch, Entry, exit_code_of
from skill_eval.skill.discovery import find_skills
from skill_eval.skill.manifest import MANIFEST

RunOne = Callable[[argparse.Namespace], int]


@command
def run_each(
    args: argparse.Namespace, run_one: RunOne, suite_of: Callable[[Path], Path] | None = None
) -> int:
    """With `suite_of`, a skill for which that file is missing is skipped. Without it, plugins count too."""
    given = skill_folder(args.skill_path)
    agents = getattr(args, "agents", [args.agent])
    folders = _folders(given, with_plugins=suite_of is None)
    if folders == [given] and len(agents) == 1:
        return run_one(args)
    where = choose_destination(args.format, args.output, None, is_report=suite_of is None)
    lacking = [folder for folder in folders if suite_of and folder != given and not suite_of(folder).exists()]
    if lacking == folders:
        raise SkillEvalError(f"no skill in {given} has an eval file.", "`skill-eval init SKILL` writes one.")
    entries, spent = [], 0.0
    for folder in folders:
        for agent in agents:
            if folder in lacking:
                entries.append(Entry(str(folder), agent, 0, None, "it has no eval file"))
                continue
            member = Member(agent if len(agents) > 1 else "", spent)
            own = {"skill_path": folder, "agent": agent, "format": "text", "output": None}
            remark(f"{folder} on {agent}:")
            with as_member(member):
                code = run_one(argparse.Namespace(**(vars(args) | own)))
            reason = "" if member.description else member.error
            entries.append(Entry(str(folder), agent, code, member.description, reason))
            spent = member.spent
    if not args.dry_run:
        where.publish(Batch(entries))
    return exit_code_of(entries)


def _folders(given: Path, with_plugins: bool) -> list[Path]:
    """What cannot be searched is among them, so that it ends as an error and is not passed over."""
    if (given / MANIFEST).exists():
        return [given]
    targets = find_skills(given).targets
    if not any(target.subject == "skill" and not target.problem for target in targets):
        return [given]
    chosen = [target for target in targets if with_plugins or target.subject == "skill" or target.problem]
    return list(dict.fromkeys(target.folder for target in chosen))
