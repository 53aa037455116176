"""Finding the skills, the plugins and the agent settings in a folder."""

from __future__ import annotations

import os
from collections import deque
from pathlib import Path
from typing import NamedTuple

from skill_eval.schemas import Subject
from skill_eval.skill import limits, markers
from skill_eval.skill.layouts import (
    AGENT_FOLDERS,
    PROJECT_FILES,
    SAMPLE_FOLDERS,
    SETTINGS_FILES,
    TOOL_FOLDERS,
    Role,
    role_of,
)
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.stored import is_stored_result
from skill_eval.skill.target import Listing, Target

__all__ = ["Found", "Target", "find_skills", "find_subjects", "local_target", "subject_at"]

_LOADED_FROM = ("skills", "skill", "plugins", "extensions")


class Found(NamedTuple):
    targets: list[Target]
    files_outside: int = 0  # that belong to no subject, and so are read only if one leads to them

    @property
    def skills(self) -> list[Path]:
        return [target.folder for target in self.targets if target.subject == "skill" and not target.problem]


class _Place(NamedTuple):
    folder: Path
    depth: int = 0
    owner: Path | None = None  # the nearest skill or plugin above
    plugin: Path | None = None
    skill: Path | None = None
    skips_samples: bool = False
    link: Path | None = None  # the link by which the search left what was given


def local_target(name: str | Path) -> Target:
    """The skill at a folder, or at its SKILL.md."""
    path = Path(os.path.abspath(name))  # noqa: PTH100  # resolve() would rename a linked skill
    folder = path.parent if path.name.lower() == MANIFEST.lower() and not path.is_dir() else path
    return Target(folder, str(folder))


def subject_at(name: str | Path) -> Target:
    """What the folder itself is, for a caller that takes one report. That one covers the skills within."""
    named = local_target(name)
    if not named.folder.is_dir():
        return named
    found = find_subjects(named.folder).targets
    own = next((target for target in found if target.folder == named.folder and not target.problem), named)
    return own._replace(apart=())


def find_skills(root: Path) -> Found:
    return find_subjects(root)


def find_subjects(
    root: Path,
    follow_links: bool = True,
    everywhere: bool = False,
    root_listings: tuple[Listing, ...] | None = None,
) -> Found:
    """Each subject once, in the order of the paths. A folder that cannot be searched is a target too.

    Within a skill, installed packages and a code project's test data are searched only with `everywhere`.
    With `root_listings`, even none, the root is known to be a plugin.
    """
    search = _Search(root, follow_links, everywhere)
    if root_listings is not None:
        search.listings[str(search.real_root)] = list(root_listings)
    search.run()
    return Found(search.targets(), search.files_outside)


def owner_of(file: Path) -> tuple[Path, str] | None:
    """The folder that a manifest, a marketplace or a settings file serves, and its path from there."""
    for folder in reversed(file.parents[:3]):
        path = file.relative_to(folder).as_posix()
        role = role_of(path)
        if role and (role.is_config or path.startswith(".")):
            return folder, path
    return None


class _Search:
    def __init__(self, root: Path, follow_links: bool, everywhere: bool) -> None:
        self.root = root
        self.real_root = Path(os.path.realpath(root))
        self.follow_links = follow_links
        self.everywhere = everywhere
        self.files_outside = 0
        self.found: dict[tuple[Path, bool], Target] = {}
        self.apart: dict[Path, list[Path]] = {}
        self.listings: dict[str, list[Listing]] = {}  # by the plugin's real path
        self.pending = [_Place(root)]
        self.links: deque[_Place] = deque()
        self.searched: set[str] = set()
        self.real_subjects: set[str] = set()
        self.seen_behind: dict[Path, int] = {}

    def run(self) -> None:
        """Links come last, so that a subject is reported where it really is."""
        while self.pending or self.links:
            if self.pending:
                self.visit(self.pending.pop())
            else:
                self.follow(self.links.popleft())

    def targets(self) -> list[Target]:
        def with_apart(target: Target) -> Target:
            inner = () if target.subject == "settings" else self.apart.get(target.folder, ())
            return target._replace(
                apart=tuple(sorted(path.relative_to(target.folder).as_posix() for path in inner))
            )

        return [with_apart(self.found[key]) for key in sorted(self.found)]

    def give_up(self, place: _Place, problem: str) -> None:
        if not place.skill:  # a skill's own audit reports it
            target = Target(place.folder, str(place.folder), problem=problem)
            self.found.setdefault((place.folder, False), target)

    def follow(self, place: _Place) -> None:
        real = os.path.realpath(place.folder)
        if real in self.real_subjects:
            self.set_apart(place)
        elif real in self.searched:
            return
        elif Path(real).is_relative_to(self.real_root):
            if ".git" in Path(real).relative_to(self.real_root).parts[:-1] and not place.owner:
                self.pending.append(place._replace(link=place.folder))  # the search itself never goes there
        elif not self.follow_links:
            if place.depth == 1 or not set(place.folder.parts[-place.depth :]).isdisjoint(_LOADED_FROM):
                self.give_up(
                    place, f"is a link that leads out, to {place.folder.readlink()}, and was not followed"
                )
        elif os.path.isdir(real) and not self.real_root.is_relative_to(real):  # noqa: PTH112  # never raises
            self.pending.append(place._replace(link=place.link or place.folder))

    def visit(self, place: _Place) -> None:
        try:
            with os.scandir(place.folder) as listing:
                entries = [entry for entry in listing if entry.name != ".git"]
        except OSError as error:
            return self.give_up(place, f"cannot be listed: {str(error.strerror).lower()}")
        if place.link:
            real = os.path.realpath(place.folder)
            if real in self.searched:
                return None
            self.searched.add(real)
            self.seen_behind[place.link] = self.seen_behind.get(place.link, 0) + len(entries)
            if self.seen_behind[place.link] > limits.SOURCE_FILES:
                self.pending = [other for other in self.pending if other.link != place.link]
                return self.give_up(
                    _Place(place.link), f"is a link to more than {limits.SOURCE_FILES:,} files"
                )
        inner = self.classify(place, markers.by_lower_case(entry.name for entry in entries))
        for entry in sorted(entries, key=lambda entry: entry.name):
            below = inner._replace(folder=Path(entry.path), depth=place.depth + 1)
            if entry.is_symlink() and not inner.skill and not os.path.isfile(entry.path):  # noqa: PTH113
                self.links.append(below)
            elif not entry.is_dir(follow_symlinks=False):
                self.files_outside += not (inner.owner or self.is_accounted_for(below.folder))
            elif place.depth >= 2 * limits.FOLDER_DEPTH:
                self.give_up(below, f"lies deeper than {2 * limits.FOLDER_DEPTH} folders")
            elif not self.passes_over(below):
                self.pending.append(below)
        return None

    def is_accounted_for(self, file: Path) -> bool:
        """As the Finder's litter, or as settings, whose report lists it."""
        folders = file.relative_to(self.root).parts[:-1]
        is_settings = file.name.lower() in SETTINGS_FILES or any(name in AGENT_FOLDERS for name in folders)
        return is_settings or file.name == "marketplace.json" or file.name.startswith(("._", ".DS_Store"))

    def passes_over(self, place: _Place) -> bool:
        if not place.skill:
            return False
        if self.follow_links and is_stored_result(f"{place.folder.relative_to(place.skill).as_posix()}/"):
            return True
        name = place.folder.name.lower()
        if place.folder.parent != place.skill and place.folder.parent.name in ("skills", "skill"):
            return False  # an agent loads a skill there, whatever it is called
        if self.everywhere or not (name in TOOL_FOLDERS or (place.skips_samples and name in SAMPLE_FOLDERS)):
            return False
        real = os.path.realpath(place.folder)
        return not any(Path(plugin).is_relative_to(real) for plugin in self.listings)

    def classify(self, place: _Place, names: markers.Names) -> _Place:
        """Records what the folder is, and returns what its own folders inherit."""
        folder, is_skill = place.folder, MANIFEST.lower() in names
        marketplaces = markers.catalogue_files(folder, names, "marketplace.json")
        for path in marketplaces:
            self.note_listings(folder / path)
        listings = self.listings.get(os.path.realpath(folder)) if self.listings else None
        is_plugin = listings is not None or markers.has_manifest(folder, names)
        if not (is_plugin or is_skill or place.owner or markers.is_agents_own(folder)):
            is_plugin = markers.has_components(
                folder, names, was_named=place.depth == 0, is_marketplace=bool(marketplaces)
            )
        if not (is_skill or place.skill or place.link):
            self.note_settings(place, names, marketplaces, is_plugin)
        if not (is_plugin or is_skill):
            return place
        subject: Subject = "plugin" if is_plugin else "skill"
        self.found[folder, False] = Target(
            folder,
            str(folder),
            subject=subject,
            given=place.link or self.root,
            listings=tuple(listings or ()),
            plugin_root=folder if is_plugin else place.plugin,
        )
        self.real_subjects.add(os.path.realpath(folder))
        self.set_apart(place)
        return place._replace(
            owner=folder,
            plugin=folder if is_plugin else place.plugin,
            skill=folder if is_skill else place.skill,
            skips_samples=is_skill and any(name in names for name in PROJECT_FILES),
        )

    def set_apart(self, place: _Place) -> None:
        if place.owner:
            self.apart.setdefault(place.owner, []).append(place.folder)

    def note_settings(
        self, place: _Place, names: markers.Names, marketplaces: list[str], is_plugin: bool
    ) -> None:
        folder, agent_folder = place.folder, ""
        if not set(folder.relative_to(self.root).parts).isdisjoint(TOOL_FOLDERS):
            return
        if not markers.is_agents_own(folder):
            parts = markers.settings_parts(folder, names) + marketplaces
        elif place.depth == 0:
            agent_folder = "." + folder.name.lstrip(".")
            parts = markers.known_parts(folder, AGENT_FOLDERS.get(agent_folder, ()))
        else:
            return  # the folder above has them
        if is_plugin:  # then these are the plugin's own
            parts = [
                part
                for part in parts
                if part.lower() not in (".mcp.json", "gemini.md") and part not in marketplaces
            ]
        elif place.depth and role_of(f"{folder.name}/a.md") is Role.PROMPT:  # where claude.md is a command
            parts = [part for part in parts if not part.lower().endswith(".md") or "/" in part]
        if parts:
            self.found[folder, True] = Target(
                folder,
                str(folder),
                subject="settings",
                given=self.root,
                parts=tuple(parts),
                agent_folder=agent_folder,
            )

    def note_listings(self, path: Path) -> None:
        from skill_eval.skill.marketplace import entries_of, read_marketplace, root_of

        if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root_of(path))):
            for entry in entries_of(read_marketplace(path).text, root_of(path)):
                if entry.folder:
                    listing = Listing(path, entry.name, entry.text, entry.offset)
                    self.listings.setdefault(os.path.realpath(entry.folder), []).append(listing)
                    if ".git" in entry.folder.parts:
                        self.links.append(_Place(entry.folder, depth=1))
