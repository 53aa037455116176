"""Running a live command on each skill in a folder, and on each agent and model that is named."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from itertools import product
from pathlib import Path

from skill_eval.commands.shared.member import Member, as_member
from skill_eval.commands.shared.messages import command, remark, say
from skill_eval.commands.shared.publishing import choose_destination
from skill_eval.core.paths import skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import NothingChosen
from skill_eval.report.model import plain
from skill_eval.report.results.batch import Batch, Entry, exit_code_of
from skill_eval.skill.discovery import find_skills
from skill_eval.skill.manifest import MANIFEST

_GONE = "it was removed, moved or renamed"
RunOne = Callable[[argparse.Namespace], int]


@command
def run_each(
    args: argparse.Namespace,
    run_one: RunOne,
    suite_of: Callable[[Path], Path] | None = None,
    is_report: bool = False,
    takes_folder: bool = True,
    gone_from: Callable[[Path], list[Path]] = lambda folder: [],
) -> int:
    """With `suite_of`, a skill for which that file is missing is skipped. A report covers plugins too."""
    given = skill_folder(args.skill_path)
    agents, models = getattr(args, "agents", [args.agent]), getattr(args, "models", [args.model])
    folders = _folders(given, with_plugins=is_report) if takes_folder else [given]
    if folders == [given] and len(agents) == len(models) == 1:
        return run_one(args)
    where = choose_destination(args.format, args.output, None, is_report)
    lacking = [folder for folder in folders if suite_of and folder != given and not suite_of(folder).exists()]
    if lacking == folders:
        raise SkillEvalError(f"no skill in {given} has an eval file.", "`skill-eval init SKILL` writes one.")
    entries, spent, unchosen, ran = [], 0.0, 0, False
    runs = list(product(folders, agents, models))
    for number, (folder, agent, model) in enumerate(runs, 1):
        entry = Entry(str(folder), agent, model if len(models) > 1 else None)
        if folder in lacking:
            entries.append(entry._replace(reason="it has no eval file"))
            continue
        label = "-".join(filter(None, [agent if len(agents) > 1 else "", entry.model]))
        member = Member(label, spent, f"[{number}/{len(runs)}]", in_folder=folder != given)
        own = {"skill_path": folder, "agent": agent, "model": model, "format": "text", "output": None}
        remark(f"{member.position} {folder} on {entry.runner}:")
        with as_member(member):
            code = run_one(argparse.Namespace(**(vars(args) | own)))
        if isinstance(member.error, NothingChosen):
            code, unchosen = 0, unchosen + 1
        elif code or not member.is_idle:
            ran = True
        reason = member.error.message if member.error and not member.description else ""
        entries.append(entry._replace(exit_code=code, description=member.description, reason=reason))
        spent = member.spent
    if unchosen and not ran:
        raise SkillEvalError(f"--case and --tag match nothing that would run in {given}.")
    for folder in gone_from(given) if folders != [given] else ():
        entries.append(
            entries[0]._replace(skill_path=str(folder), exit_code=0, description=None, reason=_GONE)
        )
    if args.dry_run:
        for entry in entries:
            why = plain(entry.description.document().answer) if entry.description else entry.reason
            if why and not entry.exit_code:
                say(f"Nothing would run for {entry.skill_path} on {entry.runner}: {why}")
    else:
        hints = (entry.description.next_step for entry in entries if entry.description)
        where.publish(Batch(entries).with_next_step(next(filter(None, hints), "")))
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
