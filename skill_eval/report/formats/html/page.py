"""One HTML file with no script, which its own policy forbids to load anything."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from skill_eval import __version__
from skill_eval.report.formats.html.markup import inline, text, text_lines
from skill_eval.report.formats.html.plots import cost_plot, interval_plot
from skill_eval.report.formats.pages import page_blocks
from skill_eval.report.model import (
    Block,
    Bullets,
    Card,
    Description,
    Figure,
    Figures,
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
    style = files("skill_eval.report.formats.html").joinpath("style.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'"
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
{_blocks(page_blocks(document), 2)}
</main>
<footer class="dim">skill-eval {__version__}</footer>
</body>
</html>"""
    # ASCII with character references is right in whatever encoding the output is then written.
    return page.encode("ascii", "xmlcharrefreplace").decode()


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
            return _table(block)
        case Source(label, source):
            caption = f"<figcaption>{text(label)}</figcaption>" if label else ""
            return f'<figure class="source">{caption}<pre>\n{text_lines(source)}</pre></figure>'
        case Figures(figures):
            return f'<dl class="figures">{"".join(map(_figure, figures))}</dl>'
        case IntervalPlot(rows=intervals) if intervals:
            return interval_plot(block)
        case CostPlot():
            return cost_plot(block)
        case Card(title, inner, tone):
            return f'<article class="{tone}">{_heading(title, level)}{_blocks(inner, level + 1)}</article>'
        case SideBySide(cards):
            return f'<div class="sides">{_blocks(cards, level)}</div>'
        case Section(blocks=inner) if inner:
            return _section(block, level)
    return ""


def _heading(title: Line, level: int) -> str:
    return f"<h{min(level, 6)}>{inline(title)}</h{min(level, 6)}>"


def _section(section: Section, level: int) -> str:
    heading, body = _heading(section.title, level), _blocks(section.blocks, level + 1)
    anchor = f' id="{text(section.anchor)}"' if section.anchor else ""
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


def _table(table: Table) -> str:
    classes = [' class="number"' if side == ">" else "" for side in table.align.ljust(len(table.header))]

    def row(cells: Iterable[Line], tag: str) -> str:
        pairs = zip(cells, classes, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{inline(cell)}</{tag}>' for cell, kind in pairs)}</tr>"

    body = "\n".join(row(cells, "td") for cells in table.rows)
    # Where it is wider than the screen it scrolls, and so has to take the focus.
    return (
        f'<div class="table" tabindex="0"><table><thead>{row(table.header, "th")}</thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )
