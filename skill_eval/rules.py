"""The `rules` command."""

from __future__ import annotations

from difflib import get_close_matches

from skill_eval.audit.rules import all_rules
from skill_eval.errors import SkillEvalError, command
from skill_eval.report.rule_reference import reference_page, rule_list, rule_page


@command
def show_rules(code: str | None, format: str) -> int:
    rules = all_rules()
    if code is not None:
        code = code.strip().upper()
        if code not in rules:
            near = " or ".join(get_close_matches(code, rules, n=2))
            hint = f"Did you mean {near}? " * bool(near) + "`skill-eval rules` lists them all."
            raise SkillEvalError(f"There is no rule {code}.", hint)
        rules = {code: rules[code]}
    if format == "markdown":
        print(reference_page(rules.values()))
    else:
        print(rule_page(rules[code]) if code else rule_list(rules.values()))
    return 0
