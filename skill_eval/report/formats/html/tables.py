"""Tables that fit any width, and the filter of their rows."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

from skill_eval.report.formats.html.markup import inline, text
from skill_eval.report.model import Badge, Filter, Line, Link, Table, plain

_MOST_COLUMNS = 4
_LONG_WORD = re.compile(r"\S{17}")


def table(table: Table) -> str:
    sides, is_wide = table.align.ljust(len(table.header)), _is_wide(table)
    head = "".join(
        f"<th{_classes(side, '')}>{text(name)}</th>" if name else "<td></td>"
        for name, side in zip(table.header, sides, strict=True)
    )
    rows = []
    for number, row in enumerate(table.rows):
        cells = zip(row, sides, table.header, strict=True)
        body = "".join(_cell(cell, side, label if is_wide else "") for cell, side, label in cells)
        rows.append(f"<tr{_tags(table.tags[number]) if table.tags else ''}>{body}</tr>")
    body = "\n".join(rows)
    return (
        f'<div class="table{" wide" if is_wide else ""}"><table><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )


def _is_wide(table: Table) -> bool:
    """Whether a phone lacks the room for its columns side by side."""
    worded = len(table.header) - table.align.count(">")
    return len(table.header) + (worded > 1) > _MOST_COLUMNS


def _cell(cell: Line, side: str, label: str) -> str:
    labelled = f' data-label="{text(label)}"' if label and not isinstance(cell, (Badge, Link)) else ""
    return f"<td{_classes(side, cell)}{labelled}>{inline(cell)}</td>"


def _classes(side: str, cell: Line) -> str:
    """Only a long word may be broken, or a narrow column would break every one."""
    if side == ">":
        return ' class="number"'
    return ' class="long"' if _LONG_WORD.search(plain(cell)) else ""


def _tags(tags: Mapping[str, Sequence[str]]) -> str:
    return f' data-tags="{text(json.dumps(tags))}"'


def filter_form(filter: Filter) -> str:
    """It stays hidden where its script does not run."""
    fields = ['<label>Name <input type="search"></label>']
    for name, values in filter.choices.items():
        options = "".join(
            f'<option value="{text(value)}">{text(label)}</option>' for value, label in values.items()
        )
        fields.append(
            f'<label>{text(name)} <select name="{text(name)}"><option value="">All</option>'
            f"{options}</select></label>"
        )
    return f'<div class="filter" role="search" hidden>{"".join(fields)}<output></output></div>'
