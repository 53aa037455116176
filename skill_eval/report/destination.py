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
    """`output` is the JSON where it was in the replaced tool or is so named; else it takes the format.

    `page_beside` is for `report`, whose HTML page is also written beside its JSON.
    """
    stored = output or default
    suffix = stored.suffix.lower() if stored else ""
    if page_beside and format == "html" and stored and suffix not in (".html", ".htm"):
        return Destination(stored, stored.with_suffix(".html"))
    if output is None or format not in FINDING_FORMATS or (suffix == ".json" and format != "sarif"):
        return Destination(stored, None)
    return Destination(default, output, printed=False)
