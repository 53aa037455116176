"""What `--output` means to a command that also stores its result as JSON."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from skill_eval.report.formats import FINDING_FORMATS


class Destination(NamedTuple):
    stored: Path | None  # the JSON
    rendered: Path | None  # the chosen format
    printed: bool = True


def destination(
    format: str, output: Path | None, default: Path | None, page_beside: bool = False
) -> Destination:
    """`output` names the JSON where it did in the replaced tool, and otherwise takes the chosen format.

    `page_beside` is for `report`, whose HTML page is also written beside its JSON.
    """
    stored = output or default
    if format not in FINDING_FORMATS:
        return Destination(stored, None)
    if page_beside and format == "html" and stored and stored.suffix.lower() not in (".html", ".htm"):
        return Destination(stored, stored.with_suffix(".html"))
    return Destination(None if output == default else default, output, printed=output is None)
