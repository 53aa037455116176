"""Writing tables of names briefly."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

_Entry = TypeVar("_Entry")


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def by_name(table: Mapping[str, _Entry]) -> dict[str, _Entry]:
    """Each key of `table` is several names."""
    return {name: entry for spaced, entry in table.items() for name in spaced.split()}
