"""One result within another's page."""

from __future__ import annotations

from skill_eval.report.model import (
    Block,
    Bullets,
    Card,
    Document,
    Line,
    Link,
    Paragraph,
    Section,
    SideBySide,
    Table,
    spans,
)
from skill_eval.report.plots import IntervalPlot


def nested(document: Document, prefix: str) -> Document:
    """Results of one kind have the same anchors, which must be unique on a page."""

    def anchor(name: str) -> str:
        return name and prefix + name

    def line(old: Line) -> Line:
        new = tuple(
            Link(each.text, anchor(each.anchor)) if isinstance(each, Link) else each for each in spans(old)
        )
        return new if isinstance(old, tuple) else new[0]

    def card(old: Card) -> Card:
        return old._replace(blocks=list(map(block, old.blocks)), anchor=anchor(old.anchor))

    def block(old: Block) -> Block:
        match old:
            case Paragraph():
                return old._replace(line=line(old.line))
            case Bullets():
                return old._replace(items=list(map(line, old.items)))
            case Table():
                return old._replace(rows=[list(map(line, row)) for row in old.rows])
            case IntervalPlot():
                return old._replace(rows=[row._replace(anchor=anchor(row.anchor)) for row in old.rows])
            case Card():
                return card(old)
            case SideBySide():
                return SideBySide(list(map(card, old.cards)))
            case Section():
                return old._replace(blocks=list(map(block, old.blocks)), anchor=anchor(old.anchor))
        return old

    return document._replace(blocks=list(map(block, document.blocks)), answer=line(document.answer))
