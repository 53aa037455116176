"""Public names: one grade from the audit and the trials."""

from skill_eval.commands.report import run_unified_report
from skill_eval.evals.overall import compute_weighted_score

__all__ = ["compute_weighted_score", "run_unified_report"]
