"""Reading structured values out of what a person typed or a model wrote."""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MOST_OPENINGS = 2000


def as_boolean(value: object) -> bool | None:
    """None for anything that is not plainly true or false."""
    return _BOOLEANS.get(str(value).strip().lower())


def json_values(reply: str) -> list[Any]:
    """The outermost JSON arrays and objects in `reply`, whatever prose or fences surround them."""
    values, end = [], 0
    for opening in islice(re.finditer(r"[\[{]", reply), _MOST_OPENINGS):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(reply, opening.start())
            except (ValueError, RecursionError):
                continue
            values.append(value)
    return values
