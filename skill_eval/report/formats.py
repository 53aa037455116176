"""The formats beyond text and JSON. Importing this module loads none of them."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from skill_eval.errors import SkillEvalError

if TYPE_CHECKING:
    from skill_eval.report.view import View

_RENDERERS = {
    "markdown": "markdown",
    "html": "html.page",
    "junit": "junit",
    "github": "github",
    "sarif": "sarif",
}
# By name, so that an audit does not import the trial engine.
_VIEWS = {
    "Audits": "audit",
    "FunctionalResult": "functional",
    "TriggerResult": "trigger",
    "CompareResult": "compare",
    "OverallResult": "overall",
    "BenchResult": "bench",
    "RegressionReport": "regression",
    "LifecycleReport": "lifecycle",
}

FINDING_FORMATS = tuple(_RENDERERS)
VIEW_FORMATS = tuple(name for name in _RENDERERS if name != "sarif")


def render(result: object, format: str) -> str:
    """A typed result in one of `VIEW_FORMATS`, or of `FINDING_FORMATS` if it holds findings."""
    renderer: Callable[[View], str] = import_module(f"{__package__}.{_RENDERERS[format]}").render
    return renderer(view_of(result))


def view_of(result: object) -> View:
    view: View = import_module(f"{__package__}.views.{_VIEWS[type(result).__name__]}").view(result)
    return view


def checked_output(path: Path) -> Path:
    if path.is_dir():
        raise SkillEvalError(f"--output {path} is a folder.", "Name a file.")
    return path


def emit(text: str, output: Path | None) -> None:
    if output:
        from skill_eval.core.storage import write_text

        write_text(checked_output(output), f"{text}\n")
    else:
        print(text)


def inert_json(document: str) -> str:
    """The same JSON value, spelt so that no CI runner finds a command in a log of it."""
    return document.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")
