"""The one place that picks a format, and that sends a result to the terminal or to `--output`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from skill_eval.errors import SkillEvalError
from skill_eval.report.model import Description, Document
from skill_eval.report.terminal import Painter

# Each is a module of `formats`, which is imported when it is chosen.
FORMATS = ("text", "json", "markdown", "html", "junit", "github")
FINDING_FORMATS = (*FORMATS, "sarif")  # for the results that hold an audit


def render(result: Description[Any], format: str, stream: TextIO | None = None) -> str:
    """`stream` is where the text will go, which decides whether it has colours."""
    if format in ("text", "quiet"):
        from skill_eval.report.formats.text import TextWriter

        writer = TextWriter(Painter(stream), result.verbose)
        if format == "quiet":
            return writer.line(result.headline())
        text = writer.document(result.document())
        return (
            f"{text}\nTo see what the agent did: {writer.line(result.next_step)}"
            if result.next_step
            else text
        )
    rendered: str = import_module(f"{__package__}.formats.{format}").render(result)
    return rendered


def write(
    results: Iterable[Description[Any]], format: str, path: Path | None = None, stream: TextIO | None = None
) -> None:
    """Write to the `path` that the user named or, with no path, print each result as it comes."""
    if path:
        from skill_eval.core.storage import write_named

        write_named(checked_output(path), "".join(f"{render(result, format)}\n" for result in results))
        return
    stream = stream or sys.stdout
    for result in results:
        print(render(result, format, stream), file=stream)


def store(result: Description[Any], format: str, path: Path) -> None:
    """For a path of our own choosing."""
    from skill_eval.core.storage import write_text

    write_text(checked_output(path), f"{render(result, format)}\n")


def show(document: Document) -> None:
    """Print what has no other format than text."""
    from skill_eval.report.formats.text import TextWriter

    print(TextWriter(Painter(sys.stdout)).document(document))


def check_format(format: str, known: Sequence[str]) -> None:
    if format not in known:
        raise SkillEvalError(f'there is no format called "{format}".', f"Known: {', '.join(known)}.")


def checked_output(path: Path) -> Path:
    if path.is_dir():
        raise SkillEvalError(f"--output {path} is a folder.", "Name a file.")
    return path


class Destination(NamedTuple):
    """What `--output` means to a command that also stores its result as JSON."""

    format: str
    stored: Path | None  # the JSON
    rendered: Path | None = None  # the chosen format
    printed: bool = True
    named: Path | None = None  # what the user gave

    def publish(self, result: Description[Any]) -> None:
        """A result that was paid for is printed even if it cannot be stored."""
        try:
            for format, path in (("json", self.stored), (self.format, self.rendered)):
                if path and path == self.named:
                    write([result], format, path)
                elif path:
                    store(result, format, path)
        finally:
            if self.printed:
                write([result], self.format)


def destination(
    format: str, output: Path | None, default: Path | None, page_beside: bool = False
) -> Destination:
    """`output` is the JSON where it was in the replaced tool or is so named; else it takes the format.

    `page_beside` is for `report`, whose HTML page is also written beside its JSON.
    """
    stored = output or default
    suffix = stored.suffix.lower() if stored else ""
    if page_beside and format == "html" and stored and suffix not in (".html", ".htm"):
        return Destination(format, stored, stored.with_suffix(".html"), named=output)
    if output is None or format in ("text", "json") or (suffix == ".json" and format != "sarif"):
        return Destination(format, stored, named=output)
    return Destination(format, default, output, printed=False, named=output)
