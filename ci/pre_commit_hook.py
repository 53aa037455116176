#!/usr/bin/env python3
"""Audit the skills, plugins and settings that the given files belong to. Takes `audit`'s flags first.

With `--verify` as its first word, it runs `skill-eval verify` on the rest.
It runs from pre-commit's clone of this repository, with nothing installed.
"""

from __future__ import annotations

import sys
from pathlib import Path


def main(words: list[str]) -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from skill_eval import cli
    from skill_eval.audit.selection import Configs
    from skill_eval.commands.audit import audit_targets
    from skill_eval.commands.shared.flags import unchecked_policy_of
    from skill_eval.commands.shared.messages import command
    from skill_eval.skill.touched import subjects_touched

    if words[:1] == ["--verify"]:
        return cli.main(["verify", *words[1:]])
    args = cli.build_parser(["audit"]).parse_args(["audit", *words])
    targets = subjects_touched(Path.cwd(), args.paths, args.include_all)
    if all(map(Configs(unchecked_policy_of(args)).excludes, targets)):
        return 0
    return command(audit_targets)(targets, args)


if __name__ == "__main__":
    if tuple(sys.version_info) < (3, 10):
        sys.exit(f"error: skill-eval needs Python 3.10 or later as python3; {sys.executable} is older.")
    sys.exit(main(sys.argv[1:]))
