"""Public names: measuring two skills on the same cases."""

from skill_eval.commands.compare import run_compare

__all__ = ["run_compare"]
