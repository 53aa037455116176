"""`skill-eval init`: write a skill's first eval files."""

from __future__ import annotations

import argparse
import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from skill_eval.commands.shared.confine import calls_for
from skill_eval.commands.shared.messages import command, say, warn
from skill_eval.commands.shared.trial_flags import add_agent_arguments
from skill_eval.core import storage
from skill_eval.core.paths import absolute
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import CASES_FILE, PLACEHOLDER, QUERIES_FILE
from skill_eval.evals.scaffold import scaffold
from skill_eval.skill.manifest import read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder")
    parser.add_argument("--generate", action="store_true", help="have an agent draft the cases and queries")
    add_agent_arguments(parser.add_argument_group("with --generate"), timeout=240)


def run(args: argparse.Namespace) -> int:
    return generate_eval_scaffold(
        args.skill_path,
        generate=args.generate,
        agent=args.agent,
        model=args.model,
        timeout=args.timeout,
        confine=args.confine,
        allow_host=args.allow_host,
    )


@command
def generate_eval_scaffold(
    skill_path: str | Path,
    *,
    generate: bool = False,
    agent: str = "claude",
    model: str | None = None,
    timeout: float = 240,
    confine: bool = False,
    allow_host: Sequence[str] = (),
) -> int:
    """Return 0, 1 if there is no SKILL.md, and 2 if the files cannot be drafted or written."""
    skill_dir = Path(os.path.realpath(absolute(skill_path)))
    try:
        manifest = read_manifest(skill_dir)
    except SkillEvalError as error:
        raise SkillEvalError(error.message, error.hint, exit_code=1) from error
    if not Path(os.path.realpath(skill_dir / "evals")).is_relative_to(skill_dir):
        raise SkillEvalError(f"{skill_dir / 'evals'} is a link out of the skill, so nothing was written.")

    wanted = [name for name in (CASES_FILE, QUERIES_FILE) if _is_free(skill_dir / name)]
    if not wanted:
        return 0
    if generate:
        from skill_eval.evals.drafting import draft

        files = draft(manifest, calls_for(agent, model, confine, allow_host), timeout)
        advice = 'A model wrote these. Check each one, then remove its "draft" mark.'
    else:
        files = scaffold(manifest.name, manifest.description)
        advice = f"Replace each {PLACEHOLDER}: ...>>. Until then, its case or query is not scored."
    # Asked again, since drafting takes long enough for someone to have saved a file.
    for name in filter(lambda name: _is_free(skill_dir / name), wanted):
        storage.write_text(skill_dir / name, _readable_json(files[name]))
        say(f"Wrote {skill_dir / name} ({len(files[name])} entries)")
    print(advice)
    say(f"Then check them with: skill-eval report {shlex.quote(str(skill_path))} --dry-run")
    return 0


def _is_free(path: Path) -> bool:
    if os.path.lexists(path):
        warn(f"{path} exists and was kept. Delete it to get a new one.")
        return False
    return True


def _readable_json(entries: object) -> str:
    """Letters stay as they are. What a reviewer could not see is escaped."""
    text = json.dumps(entries, indent=2, ensure_ascii=False) + "\n"
    return "".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text)
