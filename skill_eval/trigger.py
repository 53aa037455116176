"""Public names: measuring when a skill is picked up."""

from skill_eval.commands.trigger import run_trigger_eval

__all__ = ["run_trigger_eval"]
