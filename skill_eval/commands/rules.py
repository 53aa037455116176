"""`skill-eval rules`: list the audit's rules, or explain one."""

from __future__ import annotations

import argparse
from difflib import get_close_matches

from skill_eval.audit.rule import Rule
from skill_eval.audit.rules import all_rules
from skill_eval.errors import SkillEvalError
from skill_eval.report.results.rules import reference_page, rule_list, rule_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="a rule's code, such as SEC-004")
    parser.add_argument(
        "--format", choices=("text", "markdown"), default="text", help="markdown prints the rule reference"
    )


def run(args: argparse.Namespace) -> int:
    rules = list(all_rules().values()) if args.code is None else [_rule_called(args.code.strip().upper())]
    if args.format == "markdown":
        print(reference_page(rules))
    else:
        print(rule_list(rules) if args.code is None else rule_page(rules[0]))
    return 0


def _rule_called(code: str) -> Rule:
    if code in all_rules():
        return all_rules()[code]
    hint = "`skill-eval rules` lists them all."
    if near := get_close_matches(code, all_rules(), n=2):
        hint = f"Did you mean {' or '.join(near)}? {hint}"
    raise SkillEvalError(f"There is no rule {code}.", hint)
