"""The installers of widely used tools, as installers.tsv lists them from their vendors' own pages."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

# A release's number, and never a commit: GitHub serves a fork's commits under the parent's path.
_VERSION = r"v?\d{1,4}(?:\.\d{1,4}){0,2}"
# No other option is sure to leave the server, its certificate and the request as they are.
_PLAIN_OPTIONS = (
    r"(?:-[flsq]{0,5}o|--output|-outfile|>) [^\s:-][^\s:]*"
    r"|--proto[ =]+\W?=https\W?|--retry \d+|-[a-z]{0,5}o ?-|-[1flsqo#]+|-useb(?:asicparsing)?|-uri"
    r"|--(?:tlsv1\.[23]|fail|silent|show-error|location|quiet|progress-bar)"
)


class Installer(NamedTuple):
    tool: str
    host: str
    paths: str
    documented_at: str


@cache
def installers() -> list[Installer]:
    _, *rows = Path(__file__).with_name("installers.tsv").read_text(encoding="utf-8").splitlines()
    return [Installer(*row.split("\t")) for row in rows]


def installer_at(url: str) -> Installer | None:
    """Over HTTPS, at exactly this host and path."""
    address = re.fullmatch(r"https://([^/]+)(/.*)?", url.lower())
    for installer in installers():
        if address and address[1] == installer.host:
            paths = "|".join(map(re.escape, installer.paths.lower().split())).replace("version", _VERSION)
            if re.fullmatch(paths, address[2] or "/"):
                return installer
    return None


def installer_fetched_with(arguments: str) -> Installer | None:
    """From the lower-case arguments of a program that downloads."""
    words = re.sub(rf"(?<!\S)(?:{_PLAIN_OPTIONS})(?!\S)|[\"'()\\`]", " ", arguments).split()
    if len(words) != 1:
        return None
    return installer_at(words[0] if "://" in words[0] else f"https://{words[0]}")
