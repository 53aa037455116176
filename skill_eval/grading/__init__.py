"""Assertions: their language, the exact checks, check scripts and the model judge."""

from skill_eval.grading.grader import grade_output

__all__ = ["grade_output"]
