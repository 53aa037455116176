"""The pre-commit hook: audit the skills, plugins and settings that the given files belong to.

It takes `audit`'s flags, and then the files.
"""

from __future__ import annotations

import sys
from pathlib import Path

from skill_eval import cli
from skill_eval.audit.selection import Configs
from skill_eval.commands.audit import audit_targets
from skill_eval.commands.shared.flags import unchecked_policy_of
from skill_eval.commands.shared.messages import command
from skill_eval.skill.touched import subjects_touched


def main(words: list[str]) -> int:
    args = cli.build_parser(["audit"]).parse_args(["audit", *words])
    targets = subjects_touched(Path.cwd(), args.paths, args.include_all)
    if all(map(Configs(unchecked_policy_of(args)).excludes, targets)):
        return 0
    return command(audit_targets)(targets, args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
