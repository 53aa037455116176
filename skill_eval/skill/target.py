"""One thing to audit: a skill, a plugin, or an agent's settings."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skill_eval.schemas import Subject


class Listing(NamedTuple):
    """A plugin's entry in a marketplace, which may configure it as a manifest does."""

    marketplace: Path
    name: str
    text: str
    offset: int


class Target(NamedTuple):
    folder: Path
    label: str  # the path to show, which for an archive or a URL is not `folder`
    stranger: bool = False  # read whole, with its own config and suppressions ignored
    absent: Mapping[str, str] | None = None  # what the source should hold but did not bring, and why
    subject: Subject = "skill"
    given: Path | None = None  # what the user named: files are read anywhere within it
    apart: tuple[str, ...] = ()  # folders within it, or plugins that it names, that have reports of their own
    parts: tuple[str, ...] = ()  # the files and folders that make up settings
    listings: tuple[Listing, ...] = ()
    plugin_root: Path | None = None  # of the plugin that holds it
    problem: str = ""  # why it cannot be audited
    # The rest are set for what is installed on this machine.
    agent_folder: str = ""  # such as ".claude", where `folder` is an agent's own under any name
    home: Path | None = None
    project: Path | None = None
    loaded_by: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, bool]:
        """A folder can be a plugin and have settings too, so the label alone tells no two apart."""
        return self.label, self.subject == "settings"
