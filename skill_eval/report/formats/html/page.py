"""One HTML file, which its own policy forbids to load anything. Only a filter needs its script."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from skill_eval import __version__
from skill_eval.report.formats.html.markup import inline, text, text_lines
from skill_eval.report.formats.html.plots import cost_plot, interval_plot
from skill_eval.report.formats.html.tables import filter_form, table
from skill_eval.report.formats.pages import answer_tone
from skill_eval.report.model import (
    Block,
    Bullets,
    Card,
    Description,
    Figure,
    Figures,
    Filter,
    Line,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Table,
)
from skill_eval.report.plots import CostPlot, IntervalPlot


def render(result: Description[Any]) -> str:
    document = result.document()
    style, script = _asset("style.css"), ""
    policy = f"default-src 'none'; style-src {_hash(style)}; img-src data:; base-uri 'none'"
    if any(isinstance(block, Filter) for block in document.blocks):
        code = _asset("filter.js")
        policy += f"; script-src {_hash(code)}"
        script = f"\n<script>{code}</script>"
    answer = f'<p class="note answer {answer_tone(document)}">{inline(document.answer)}</p>\n'
    page = f"""\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(document.title)}: {text(document.kind)}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<header>
<p class="kind">{text(document.kind)}</p>
<h1>{text(document.title)} {inline(document.verdict or "")}</h1>
<p class="dim">{inline(document.subtitle)}</p>
</header>
<main>
{answer if document.answer else ""}{_blocks(document.blocks, 2)}
</main>
<footer class="dim">skill-eval {__version__}</footer>{script}
</body>
</html>"""
    # ASCII with character references is right in whatever encoding the output is then written.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return files("skill_eval.report.formats.html").joinpath(name).read_text(encoding="utf-8")


def _hash(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _id(anchor: str) -> str:
    return f' id="{text(anchor)}"' if anchor else ""


def _blocks(blocks: Iterable[Block], level: int) -> str:
    return "\n".join(filter(None, (_block(block, level) for block in blocks)))


def _block(block: Block, level: int) -> str:
    match block:
        case Paragraph(line, "plain"):
            return f"<p>{inline(line)}</p>"
        case Paragraph(line, tone):
            return f'<p class="note {tone}">{inline(line)}</p>'
        case Bullets(items) if items:
            return f"<ul>{''.join(f'<li>{inline(item)}</li>' for item in items)}</ul>"
        case Table(rows=rows) if rows:
            return table(block)
        case Filter():
            return filter_form(block)
        case Source(label, source):
            caption = f"<figcaption>{text(label)}</figcaption>" if label else ""
            return f'<figure class="source">{caption}<pre>\n{text_lines(source)}</pre></figure>'
        case Figures(figures):
            return f'<dl class="figures">{"".join(map(_figure, figures))}</dl>'
        case IntervalPlot(rows=intervals) if intervals:
            return interval_plot(block)
        case CostPlot():
            return cost_plot(block)
        case Card(title, inner, tone, anchor):
            body = _heading(title, level) + _blocks(inner, level + 1)
            return f'<article class="{tone}"{_id(anchor)}>{body}</article>'
        case SideBySide(cards):
            return f'<div class="sides">{_blocks(cards, level)}</div>'
        case Section(blocks=inner) if inner:
            return _section(block, level)
    return ""


def _heading(title: Line, level: int) -> str:
    return f"<h{min(level, 6)}>{inline(title)}</h{min(level, 6)}>"


def _section(section: Section, level: int) -> str:
    heading, body = _heading(section.title, level), _blocks(section.blocks, level + 1)
    anchor = _id(section.anchor)
    if section.fold == "none":
        return f"<section{anchor}>{heading}\n{body}</section>"
    # With the anchor inside it, a link to a folded section unfolds it.
    state = " open" if section.fold == "open" else ""
    return f"<details{state}><summary>{heading}</summary><div{anchor}>\n{body}</div></details>"


def _figure(figure: Figure) -> str:
    note = f'<dd class="dim">{text(figure.note)}</dd>' if figure.note else ""
    return (
        f'<div class="{figure.tone}"><dt>{text(figure.label)}</dt><dd>{text(figure.value)}</dd>{note}</div>'
    )
