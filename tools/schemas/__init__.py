"""The source of skill_eval/json_schemas. Each file there stands alone, so what they share is written here."""

from __future__ import annotations

from tools.schemas import audit, bench, evals, inputs
from tools.schemas.parts import Schema

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def all_schemas() -> dict[str, Schema]:
    return {
        name: {"$schema": _DIALECT, "title": title, **_with_definitions(schema)}
        for module in (audit, bench, evals, inputs)
        for name, (title, schema) in module.SCHEMAS.items()
    }


def _with_definitions(root: Schema) -> Schema:
    """Moves each part that was `named` into `$defs`."""
    definitions: Schema = {}

    def lift(value: object) -> object:
        if isinstance(value, list):
            return [lift(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$named" in value:
            definitions[value["$named"]] = lift(value["schema"])
            return {"$ref": f"#/$defs/{value['$named']}"}
        return {key: lift(item) for key, item in value.items()}

    lifted = {key: lift(item) for key, item in root.items()}
    return lifted | ({"$defs": definitions} if definitions else {})
