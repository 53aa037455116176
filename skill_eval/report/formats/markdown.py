"""GitHub-flavoured Markdown, for a job summary or a pull-request comment."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.report.formats.pages import PageSpan, answer_tone, page_spans
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Card,
    Code,
    Description,
    Figures,
    Line,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Table,
)

# GitHub refuses a comment of more than 65,536 characters.
MOST_CHARS = 65_000
_MOST_ROWS = 100  # so that the table of a large batch leaves room for its findings
_CUT = "\n**The report is cut here to fit in a comment.** `--format html` has all of it."
_UNFOLD, _FOLD = "<details", "\n</details>"
_ICONS = {"good": "\u2705 ", "bad": "\u274c ", "warn": "\u26a0\ufe0f "}
# Within a line: markup, an entity, math, an emoji's name, and what would become a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!]|:(?=//|[\w+-]+:(?!\d))|(?<=www)\.", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def render(result: Description[Any]) -> str:
    document = result.document()
    title = _line((document.verdict or "", f" {document.kind}: ", Code(document.title)))
    pieces, size, folds = [f"## {title}\n\n{_line(document.subtitle)}"], len(title) + 500, 0
    answer = [Paragraph(document.answer, answer_tone(document))] if document.answer else []
    for piece in _blocks([*answer, *document.blocks], 3):
        size += len(piece) + 1
        if size > MOST_CHARS:
            return "\n".join([*pieces, *[_FOLD] * folds, _CUT])
        if piece.lstrip().startswith(_UNFOLD):
            folds += 1
        elif piece == _FOLD:
            folds -= 1
        pieces.append(piece)
    return "\n".join(pieces)


def _blocks(blocks: Iterable[Block], level: int) -> Iterator[str]:
    """Pieces after any of which the text may end."""
    for block in blocks:
        match block:
            case Paragraph(line, tone):
                yield f"\n{'' if tone == 'plain' else '> '}{_line(line)}"
            case Bullets(items) if items:
                yield ""
                yield from (f"- {_line(item)}" for item in items)
            case Table(rows=rows) if rows:
                yield from _table(block)
            case Source(label, text):
                shown = printable_lines(text)
                fence = _fence(shown, 3)
                caption = f"\n{_line(Code(label))}\n" if label else ""
                yield f"{caption}\n{fence}text\n{shown}\n{fence}"
            case Figures(items):
                yield from _table(Table([item.label for item in items], [[item.text for item in items]]))
            case Card(title, inner):
                yield f"\n{'#' * min(level, 6)} {_line(title)}"
                yield from _blocks(inner, level + 1)
            case SideBySide(cards):
                yield from _blocks(cards, level)
            case Section(blocks=inner, size="normal" | "detail") if inner:
                yield from _section(block, level)


def _section(section: Section, level: int) -> Iterator[str]:
    if section.fold == "none":
        yield f"\n{'#' * min(level, 6)} {_line(section.title)}"
        yield from _blocks(section.blocks, level + 1)
        return
    summary = "".join(map(_summary_span, page_spans(section.title)))
    state = " open" if section.fold == "open" else ""
    yield f"\n{_UNFOLD}{state}><summary>{summary}</summary>"
    yield from _blocks(section.blocks, level + 1)
    yield _FOLD


def _table(table: Table) -> Iterator[str]:
    def row(cells: Iterable[Line]) -> str:
        return f"| {' | '.join(_line(cell, in_table=True) for cell in cells)} |"

    rules = ("--:" if side == ">" else "---" for side in table.align.ljust(len(table.header)))
    yield f"\n{row(table.header)}\n|{'|'.join(rules)}|"
    yield from map(row, table.rows[:_MOST_ROWS])
    if len(table.rows) > _MOST_ROWS:
        yield f"\n{len(table.rows) - _MOST_ROWS:,} more rows are in `--format html`."


def _line(line: Line, in_table: bool = False) -> str:
    text = "".join(_span(span, in_table) for span in page_spans(line)).strip()
    return text if in_table else _BLOCK_START.sub(r"\1\\\2", text)


def _span(span: PageSpan, in_table: bool) -> str:
    if isinstance(span, Code):
        text = printable(span.text).replace("|", "\\|") if in_table else printable(span.text)
        fence, gap = _fence(text, 1), " " if "`" in text else ""
        return f"{fence}{gap}{text}{gap}{fence}" if text else ""
    if isinstance(span, Badge):
        return f"{_ICONS.get(span.tone, '')}**{_span(span.text, in_table)}**"
    return _unlinked(_MARKUP.sub(r"\\\g<0>", printable(span if isinstance(span, str) else span.text)))


def _summary_span(span: PageSpan) -> str:
    """A summary is HTML to a Markdown parser."""
    text = escape(printable(span if isinstance(span, str) else span.text), quote=False)
    if isinstance(span, Code):
        return f"<code>{text}</code>"
    return f"{_ICONS.get(span.tone, '')}<b>{text}</b>" if isinstance(span, Badge) else _unlinked(text)


def _unlinked(text: str) -> str:
    """GitHub links `@name` and `#12` after parsing, where no backslash is left. A zero-width space stays."""
    return re.sub(r"@|#(?=\d)", r"\g<0>&#8203;", text)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall(r"`+", text))])
