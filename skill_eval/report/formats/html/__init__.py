"""The self-contained HTML page."""

from skill_eval.report.formats.html.page import render

__all__ = ["render"]
