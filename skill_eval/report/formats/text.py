"""Text for a terminal or a log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from skill_eval.core.safe_text import defuse, printable, printable_lines
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Card,
    Document,
    Figure,
    Figures,
    Folder,
    Line,
    Listing,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Span,
    Table,
    Tone,
    listed,
    spans,
)
from skill_eval.report.terminal import Painter, Style

_COLOURS: dict[Tone, Style] = {"good": "green", "bad": "red", "warn": "yellow", "info": "cyan"}
_INDENT = "  "
_UNDERLINE = "=" * 60
_SCREEN = 24  # lines


class TextWriter:
    def __init__(self, paint: Painter, verbose: bool = False) -> None:
        self._paint = paint
        self._verbose = verbose

    def document(self, document: Document) -> str:
        title = self.line(": ".join(filter(None, [document.kind, document.title])), "bold")
        heading = [f"{self.line(document.verdict)}  {title}" if document.verdict else title]
        if document.subtitle:
            heading.append(self.line(document.subtitle, "dim"))
        answer = [[self.line(document.answer)]] if document.answer else []
        groups = [heading, *answer, *self._groups(document.blocks, indent="")]
        # The top of a long report has scrolled away by the time that it is read.
        if document.verdict and answer and sum(len(group) + 1 for group in groups) > _SCREEN:
            groups.append([self.line((document.verdict, ": ", *spans(document.answer)))])
        return "\n\n".join("\n".join(group) for group in groups)

    def line(self, line: Line, *styles: Style) -> str:
        # Once more on the whole, since two harmless spans can join into a CI runner's command.
        return defuse("".join(self._span(span, styles) for span in spans(line)))

    def _span(self, span: Span, styles: Sequence[Style]) -> str:
        if isinstance(span, Badge):
            styles = ["bold", *_colour(span.tone)]
        return self._paint(self._plain(span), *styles)

    def _plain(self, span: Span) -> str:
        if isinstance(span, Listing):
            return printable(listed(span.items, None if self._verbose else span.in_terminal))
        if isinstance(span, Folder):
            return printable(span.path)
        return printable(span if isinstance(span, str) else span.text)

    def _groups(self, blocks: Sequence[Block], indent: str) -> list[list[str]]:
        """The lines that stand together. A blank line goes between two groups."""
        groups: list[list[str]] = []
        after_paragraph = False
        for block in blocks:
            if isinstance(block, Section):
                groups += self._section(block)
            elif isinstance(block, SideBySide):
                groups += self._groups(block.cards, indent)
            elif isinstance(block, Card):
                body = [line for group in self._groups(block.blocks, _INDENT) for line in group]
                groups.append([self.line(block.title, "bold"), *body])
            elif lines := [f"{indent}{line}".rstrip() for line in self._lines(block)]:
                if after_paragraph and isinstance(block, (Paragraph, Bullets)):
                    groups[-1] += lines
                else:
                    groups.append(lines)
            after_paragraph = isinstance(block, Paragraph)
        return groups

    def _section(self, section: Section) -> list[list[str]]:
        if not section.blocks or section.size == "bulky":
            return []
        if section.size == "detail" and not self._verbose:
            return [[self.line((*spans(section.title), f": {section.hint}"), "dim")]] if section.hint else []
        title = self.line(section.title, "bold")
        if section.is_report or any(isinstance(block, Section) for block in section.blocks):
            return [[title, _UNDERLINE], *self._groups(section.blocks, indent="")]
        groups = self._groups(section.blocks, _INDENT)
        if groups and not isinstance(section.blocks[0], Card):
            return [[title, *groups[0]], *groups[1:]]
        return [[title], *groups]

    def _lines(self, block: Block) -> Iterator[str]:
        match block:
            case Paragraph(line, tone):
                yield self.line(line, *_colour(tone))
            case Bullets(items, most):
                shown = items if self._verbose else items[:most]
                yield from (f"- {self.line(item)}" for item in shown)
                if len(shown) < len(items):
                    yield f"and {len(items) - len(shown):,} more (-v shows them)"
            case Table(rows=rows, as_pairs=True):
                yield from (defuse(": ".join(map(self.line, row))) for row in rows)
            case Table(rows=rows) if rows:
                yield from self._table(block)
            case Source(label, text):
                if label:
                    yield self.line(label)
                yield from (self._paint(f"| {line}", "dim") for line in printable_lines(text).split("\n"))
            case Figures(figures):
                yield from (self._figure(figure) for figure in figures if figure.note)
                if short := [self._figure(figure) for figure in figures if not figure.note]:
                    yield "; ".join(short)

    def _figure(self, figure: Figure) -> str:
        return self.line(f"{figure.label}: {figure.text}", *_colour(figure.tone))

    def _table(self, table: Table) -> Iterator[str]:
        rows = [table.header, *table.rows]
        widths = [max(map(self._width, column)) for column in zip(*rows, strict=True)]
        sides = table.align.ljust(len(widths), "<")
        for row in rows:
            cells = []
            for cell, side, width in zip(row, sides, widths, strict=True):
                text = self.line(cell, "dim") if row is table.header else self.line(cell)
                padding = " " * (width - self._width(cell))
                cells.append(padding + text if side == ">" else text + padding)
            yield "  ".join(cells)

    def _width(self, line: Line) -> int:
        return sum(len(self._plain(span)) for span in spans(line))


def _colour(tone: Tone) -> list[Style]:
    return [_COLOURS[tone]] if tone in _COLOURS else []
