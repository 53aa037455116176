"""Write every generated file: `python -m tools.generate`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from skill_eval.audit.rules import all_rules
from skill_eval.report.results.rules import reference_page
from tools.cli_reference import cli_reference
from tools.schemas import all_schemas

ROOT = Path(__file__).parents[1]


def schema_files() -> Iterator[tuple[str, str]]:
    for name, schema in all_schemas().items():
        yield f"skill_eval/json_schemas/{name}.schema.json", json.dumps(schema, indent=2) + "\n"


def reference_pages() -> Iterator[tuple[str, str]]:
    yield "references/security-checks.md", reference_page(all_rules().values()) + "\n"
    yield "references/cli-reference.md", cli_reference() + "\n"


def main() -> None:
    for files in (schema_files, reference_pages):
        for name, text in files():
            (ROOT / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
