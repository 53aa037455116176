"""Public names: snapshots, and what got worse since one."""

from skill_eval.commands.regression import check_regression
from skill_eval.commands.snapshot import save_snapshot
from skill_eval.history.baselines import HistoryEntry
from skill_eval.history.snapshot import Snapshot
from skill_eval.report.results.regression import RegressionResult

__all__ = ["HistoryEntry", "RegressionResult", "Snapshot", "check_regression", "save_snapshot"]
