"""What a skill may rely on outside its folder, and the gate cannot give its old side as it was."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_eval.evals.inputs import PLUGIN_MANIFEST
from skill_eval.evals.shared_files import LARGEST_FILE, referred_to
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.world import World
from skill_eval.skill.manifest import decode

_PLUGIN_PARTS = (
    *(PLUGIN_MANIFEST, ".mcp.json", ".lsp.json", "settings.json"),
    *("hooks", "commands", "agents", "bin", "scripts", "output-styles"),
)
_PATH = re.compile(r"(?<![\w@.-])(?:(?<=\}/)|(?<=ROOT/)|[\w@.-]{1,100}/)[\w@.-][\w@./-]{0,300}")


def surroundings(skill: StagedSkill, worlds: Iterable[World], top: Path) -> set[Path]:
    """Its plugin's parts, what its cases install, where its links lead, and the paths that it names."""
    above = [folder for folder in skill.source.parents if folder.is_relative_to(top)]
    plugins = [folder for folder in above if (folder / PLUGIN_MANIFEST).is_file()][:1]
    places = {plugin / part for plugin in plugins for part in _PLUGIN_PARTS}
    places |= {folder for world in worlds for folder in (*world.skills, *world.plugins)}
    places |= {Path(os.path.realpath(skill.source / name)) for name in skill.left_out}
    places |= {path for path in _named(skill, [top, *plugins]) if not skill.source.is_relative_to(path)}
    return {place for place in places if place.is_relative_to(top)}


def _named(skill: StagedSkill, roots: list[Path]) -> Iterator[Path]:
    for text in skill.copy.rglob("*.md"):
        for meanings in referred_to(text, skill.source / text.relative_to(skill.copy), skill.source):
            yield from meanings
        if text.is_file() and text.stat().st_size <= LARGEST_FILE:
            for name in {found.rstrip(".") for found in _PATH.findall(decode(text.read_bytes()))}:
                if not os.path.lexists(skill.copy / name):
                    yield from (Path(os.path.normpath(root / name)) for root in roots)
