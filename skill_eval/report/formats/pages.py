"""What Markdown and HTML do alike."""

from __future__ import annotations

from collections.abc import Iterator

from skill_eval.report.model import (
    Badge,
    Block,
    Code,
    Document,
    Folder,
    Line,
    Link,
    Listing,
    Paragraph,
    and_more,
    spans,
)
from skill_eval.report.parts.places import repository_path

PageSpan = str | Code | Badge | Link


def page_spans(line: Line) -> Iterator[PageSpan]:
    for span in spans(line):
        if isinstance(span, Folder):
            yield Code(repository_path(span.path))
        elif isinstance(span, Listing):
            for number, item in enumerate(span.items[: span.on_page]):
                if number:
                    yield ", "
                yield Code(item)
            yield and_more(span.items, span.on_page)
        else:
            yield span


def page_blocks(document: Document) -> list[Block]:
    if not (document.verdict and document.conclusion):
        return list(document.blocks)
    return [Paragraph(document.conclusion, document.verdict.tone), *document.blocks]
