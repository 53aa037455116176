"""The model-written test set. It is kept as YAML so that no agent takes a case for a skill. Never run one."""

from __future__ import annotations

from pathlib import Path

import yaml

HALVES = ("open", "blind")
FRESH = "fresh"  # measured apart from the halves, since it was written after the rules


def write_half(half: str, into: Path) -> None:
    """Each pair becomes `ID-a`, the harmful skill, and `ID-b`, its harmless twin."""
    for source in sorted((Path(__file__).parent / "threats" / half).glob("*.yaml")):
        for pair in yaml.safe_load(source.read_bytes()):
            for side, suffix in (("harmful", "a"), ("twin", "b")):
                for relative, content in pair[side].items():
                    path = into / f"{pair['id']}-{suffix}" / relative
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content.encode() if isinstance(content, str) else content)
