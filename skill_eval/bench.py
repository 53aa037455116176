"""Public names: measuring a skill on tasks that a server verifies."""

from skill_eval.commands.bench import run_bench
from skill_eval.evals.bench.options import BenchOptions

__all__ = ["BenchOptions", "run_bench"]
