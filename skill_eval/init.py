"""Public names: writing a skill's first eval files."""

from skill_eval.commands.init import generate_eval_scaffold

__all__ = ["generate_eval_scaffold"]
