"""The one way in which text gets into the page."""

from __future__ import annotations

from html import escape

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.report.formats.pages import PageSpan, page_spans
from skill_eval.report.model import Badge, Code, Line, Link


def text(raw: str) -> str:
    return escape(printable(raw))


def text_lines(raw: str) -> str:
    return escape(printable_lines(raw))


def inline(line: Line) -> str:
    return "".join(map(_span, page_spans(line)))


def _span(span: PageSpan) -> str:
    if isinstance(span, Code):
        return f"<code>{text(span.text)}</code>"
    if isinstance(span, Badge):
        return f'<b class="badge {span.tone}">{text(span.text)}</b>'
    if isinstance(span, Link):
        return f'<a href="#{text(span.anchor)}">{text(span.text)}</a>'
    return text(span)
