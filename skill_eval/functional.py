"""Public names: measuring what a skill adds."""

from skill_eval.commands.functional import run_functional_eval
from skill_eval.evals.cost import classify_cost_efficiency

__all__ = ["classify_cost_efficiency", "run_functional_eval"]
