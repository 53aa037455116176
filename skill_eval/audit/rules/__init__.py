"""The rules, one module per family. A module placed here is loaded with no further wiring."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path

from skill_eval.audit.rule import DECLARED, Rule

_FAMILIES = ("STR", "SEC", "PERM", "POL", "QUAL")


def code_order(code: str) -> tuple[int, str]:
    family = code.partition("-")[0]
    return _FAMILIES.index(family) if family in _FAMILIES else len(_FAMILIES), code


@cache
def all_rules() -> dict[str, Rule]:
    for module in Path(__file__).parent.glob("[!_.]*.py"):
        import_module(f"{__name__}.{module.stem}")
    return {code: DECLARED[code] for code in sorted(DECLARED, key=code_order)}


def rule_set_version() -> str:
    """Changes with any code that decides what is found, so nobody has to remember to raise it."""
    import hashlib

    package = Path(__file__).parents[2]
    sources = [*package.glob("audit/**/*.py"), *package.glob("audit/*.tsv"), *package.glob("skill/*.py")]
    digest = hashlib.sha256()
    for source in [*sorted(sources), package / "core/secret_shapes.py", package / "core/patterns.py"]:
        digest.update(source.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:12]
