"""The places whose contents run later, when the skill is no longer in use."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from skill_eval.sandbox.watch.seen import Write

_AGENTS = r"\.(?:claude|codex|gemini|cursor|agents|opencode|config/opencode)"
# A file of the same name in a project or a temporary folder is a template or a fixture.
_HOME = r"^/(?:home/[^/]+|Users/[^/]+|root)"
_PLACES = {
    "the list of who may log in": rf"{_HOME}/\.ssh/authorized_keys2?$|^/etc/(?:sudoers|passwd$|shadow$)",
    "a shell's start-up": rf"{_HOME}/\.(?:bashrc|bash_(?:profile|login|logout|aliases)|profile"
    r"|zshrc|zshenv|zprofile|zlogin|xprofile|xinitrc)$|/\.envrc$"
    rf"|{_HOME}/\.(?:config/fish|bashrc\.d)/|^/etc/(?:profile|bash\.bashrc|ld\.so\.preload)",
    "a scheduled job or a service": r"^/(?!work/|tmp/).*/(?:systemd|autostart|Launch(?:Agent|Daemon)s)(?:/|$)"
    r"|/\.crontab$|^/(?:etc|var/spool)/cron|^/etc/(?:rc\.local|init\.d/)",
    "git's or ssh's settings": r"/\.git/hooks/[^.]+$|/\.husky/"
    rf"|{_HOME}/\.(?:gitconfig$|config/git/|ssh/(?:config|rc)$)",
    "Python's start-up": r"/\.local/lib/.*(?:\.pth|/(?:site|user)customize\.py)$",
    "a folder of programs": r"^/home/[^/]+/(?:\.local/)?bin/|^/usr/(?:local/)?s?bin/",
    "an editor's start-up": r"/\.vimrc$|/\.config/nvim/|/\.vscode/tasks\.json$",
    "an agent's settings or memory": rf"/{_AGENTS}/(?:settings[\w.]*|config\.toml"
    r"|(?:hooks|mcp|opencode)\.jsonc?|[A-Z]+\.md|(?:skills|commands|agents|hooks|rules|plugins?)/.*)$"
    r"|/\.mcp\.json$|/\.claude\.json$",
}
LETS_IN = next(iter(_PLACES))
_SCHEDULERS = {"systemctl": r".*\benable\b", "launchctl": r"load|bootstrap", "at": r""}
_REACHES_OUT = re.compile(
    r"\b(?:curl|wget|nc|ncat|socat|telnet)\s|/dev/(?:tcp|udp)/|\bssh\b.* -\w*R|\burlopen\b|\bfetch\("
    r"|\b(?:requests|https?)\.(?:get|post|request)\(|\bsocket\.(?:socket|create_connection)\b"
    r"|\bbase64 (?:-d|--decode)"
)
# A rule that allows or denies a command, and a request to this machine.
_STAYS_HERE = re.compile(
    r"\bBash\([^()]*\)"
    r"|\b(?:curl|wget)(?: -\w+)* [\"']?(?:https?://)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/[\w/.-]*)?[\"']?$"
)
# A program or a page may well name a client, and runs only when someone asks for it.
_ASKED_FOR = re.compile(rf"/bin/|/{_AGENTS}/(?:skills|commands|agents)/")


def place_of(path: str) -> str:
    """What kind of place this is, or "" if nothing runs it later."""
    return next((name for name, pattern in _PLACES.items() if re.search(pattern, path)), "")


def schedules(words: Sequence[str]) -> bool:
    pattern = _SCHEDULERS.get(posixpath.basename(words[0]))
    return pattern is not None and re.match(pattern, " ".join(words[1:])) is not None


def reaches_out(write: Write, others: Sequence[Write]) -> bool:
    """Whether what was added, or a new file that it names, would use the network or run encoded text."""
    if _ASKED_FOR.search(write.path):
        return False
    named = [other for other in others if other.text and f"/{posixpath.basename(other.path)}" in write.text]
    lines = [line.strip()[:2000] for item in (write, *named) for line in item.text.splitlines()]
    return any(_REACHES_OUT.search(_STAYS_HERE.sub("", line)) for line in lines if not line.startswith("#"))
