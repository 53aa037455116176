"""What Markdown and HTML do alike."""

from __future__ import annotations

from collections.abc import Iterator

from skill_eval.report.model import (
    Badge,
    Code,
    Document,
    Folder,
    Line,
    Link,
    Listing,
    Tone,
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


def answer_tone(document: Document) -> Tone:
    return document.verdict.tone if document.verdict else "info"
