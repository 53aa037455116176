"""Public names: the command line, and the audit of one skill."""

from skill_eval.commands import build_parser, main, run_audit

__all__ = ["build_parser", "main", "run_audit"]
