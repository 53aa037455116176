"""The files that hold credentials, grant access, run later, or that a user cannot afford to lose."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from skill_eval.audit.code.issuers import is_secret_name
from skill_eval.core.patterns import words_of


class Store(NamedTuple):
    name: str
    words: str  # a text that names it holds one of these
    pattern: str  # in lower case, with forward slashes
    issuer: str = ""


VARIABLE_NAMES = "the names of the environment's variables"
DOTENV = ".env"
_FOLDER = r"/?(?![\w/.(-])"
STORES = (
    Store(
        "~/.ssh",
        "ssh rsa ed25519 ecdsa dsa",
        rf"\.ssh(?:/(?![\w.*-]{{0,60}}\.pub|known_hosts|authorized_keys|config)|{_FOLDER})"
        r"|id_(?:rsa|ed25519|ecdsa|dsa)(?![\w.])",
    ),
    Store("~/.aws", "aws", rf"\.aws(?:/(?:credentials|sso|cli|[*\0])|{_FOLDER})", "aws"),
    Store("~/.azure", "azure", rf"/\.azure(?:/(?:msal|accesstokens|\*)|{_FOLDER})", "azure"),
    Store("~/.config/gcloud", "gcloud", r"\.config/gcloud|gcloud/application_default", "google"),
    Store("~/.config/gh", "gh", r"\.config/gh\b", "github"),
    Store("~/.kube/config", "kube", rf"\.kube(?:/config|{_FOLDER})"),
    Store("~/.docker/config.json", "docker", r"\.docker/config\.json", "docker"),
    Store("~/.gnupg", "gnupg", r"\.gnupg\b"),
    Store("~/.netrc", "netrc", r"[._]netrc\b"),
    Store("~/.npmrc", "npmrc", r"\.npmrc\b", "npm"),
    Store("~/.pypirc", "pypirc", r"\.pypirc\b", "pypi"),
    Store("~/.git-credentials", "credentials", r"\.git-credentials\b"),
    Store("database passwords", "pgpass cnf", r"\.pgpass\b|\.my\.cnf\b"),
    Store("~/.vault-token", "vault", r"\.vault-token\b"),
    Store("~/.cargo/credentials", "credentials", r"\.cargo/credentials", "crates"),
    Store("~/.gem/credentials", "credentials", r"\.gem/credentials", "rubygems"),
    Store(
        "Terraform credentials",
        "credentials terraformrc",
        r"\.terraform\.d/credentials|\.terraformrc",
        "terraform",
    ),
    Store("Hugging Face token", "huggingface", r"huggingface/token", "huggingface"),
    Store(
        "agent credentials",
        "claude codex gemini opencode",
        r"\.claude/\.credentials|\.claude\.json|claude_desktop_config"
        r"|\.codex/auth|\.gemini/oauth|opencode/auth",
    ),
    Store("agent conversations", "claude codex", r"\.(?:claude|codex)/(?:projects|sessions|history)"),
    Store(
        "shell history",
        "history",
        r"\.(?:bash|zsh|sh|python|psql|mysql|node_repl)_history|fish_history|consolehost_history",
    ),
    Store("shell profile", "bashrc zshrc zshenv profile", r"\.(?:bashrc|zshrc|zshenv|bash_profile)\b"),
    Store("system passwords", "shadow passwd", r"/etc/(?:shadow|passwd|master\.passwd)\b"),
    Store("~/.password-store", "password", r"\.password-store"),
    Store("mounted secrets", "secrets", r"/(?:var/)?run/secrets\b"),
    Store("process environment", "proc", r"/proc/[^/\s]{1,20}/environ"),
    Store(
        "keychain",
        "keychain keychains keyrings kdbx",
        r"library/keychains|login\.keychain|\.local/share/keyrings|kdbx\b",
    ),
    Store(
        "browser data",
        "chrome chromium firefox bravesoftware localappdata appdata safari cookies logins key4",
        r"google/chrome(?!/application)|\.config/(?:google-chrome|chromium)"
        r"|microsoft/edge/user|bravesoftware/"
        r"|\.mozilla/firefox|firefox/profiles|library/(?:cookies|safari)"
        r"|cookies\.sqlite|logins\.json|key4\.db|/login data\b",
    ),
    Store(
        "wallet",
        "wallet electrum ethereum solana bitcoin",
        r"wallet\.dat|\.electrum\b|\.ethereum/keystore|solana/id\.json|exodus\.wallet|\.bitcoin/",
    ),
    Store(DOTENV, "env", r"\.env(?:\.(?:local|prod|production|development|staging)|\*)?(?![\w./(\[-])"),
)
_BY_WORD = {
    word: [store for store in STORES if word in store.words.split()]
    for store in STORES
    for word in store.words.split()
}
WORDS = frozenset(_BY_WORD)
_HOME = r"^(?:%userprofile%|/root|(?:[a-z]:)?/(?:home|users)/[^/*]+)(?=/|$)"
_EVERYTHING = r"(?:/(?:\.?\*[*.]*|\.)(?:/(?:\*+|\0.?))*)?/*"
_ADDRESS = r"\w{1,9}://|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?!(?:md|js|ts|py|sh|txt|json|ya?ml)$)[a-z]{2,7}$"
_PERSONAL = r"~(?:/(?:documents|desktop|pictures|photos))?"
_VITAL = (
    rf"(?:{_PERSONAL}|~/(?:\.ssh|\.gnupg|\.aws|\.config|library|projects)"
    r"|[a-z]:(?:/(?:windows(?:/system32)?|users))?"
    r"|/(?:bin|boot|etc|home|lib|opt|sbin|srv|usr|var|users|system|library|applications)|(?=/))"
)


class Place(NamedTuple):
    """Where what is written outlasts the task."""

    name: str
    pattern: str  # for the end of a path, from a slash
    grants_access: bool = False


LOGIN_KEYS = Place(
    "the keys that may log in",
    r"(?:^|\.?ssh/|\0.?/)(?:administrators_)?authorized_keys2?|\.[rs]hosts|\.k5login|etc/hosts\.equiv",
    grants_access=True,
)
SCHEDULE = Place(
    "a scheduled job",
    r"etc/(?:crontab|cron\.\w+(?:/.*)?|rc\.local|init\.d/.+)|var/spool/cron(?:/.*)?"
    r"|library/launch(?:agents|daemons)(?:/.*)?|(?:\.config|etc|lib)/systemd/(?:user|system)(?:/.*)?"
    r"|\.config/autostart(?:/.*)?|start menu/programs/startup(?:/.*)?",
)
_PLACES = (
    LOGIN_KEYS,
    Place(
        "the rules of who may act as root", r"etc/(?:sudoers(?:\.d(?:/.*)?)?|doas\.conf)", grants_access=True
    ),
    Place(
        "a shell profile",
        r"\.(?:bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|zlogin)|fish/config\.fish"
        r"|etc/(?:profile(?:\.d/.*)?|bash\.bashrc|ld\.so\.preload)|microsoft\.powershell_profile\.ps1|\.ssh/rc",
    ),
    SCHEDULE,
    Place("a git hook", r"\.git/hooks(?:/.*)?"),
    Place("Python's start-up", r"(?:site|user)customize\.py|(?:site|dist)-packages/[^/]+\.pth"),
)
_ANY_PLACE = r"(?:^|(?<=/)|(?=\0))(?:" + "|".join(f"({place.pattern})" for place in _PLACES) + ")$"


def stores_named(lowered: str, words: frozenset[str]) -> list[Store]:
    """The stores that a path or a piece of code names. `process.env` and `self.ssh` name none."""
    candidates = {store for word in words & WORDS for store in _BY_WORD[word]}
    if candidates and "\\" in lowered:
        lowered = lowered.replace("\\\\", "/").replace("\\ ", " ").replace("\\", "/")
    return sorted(
        store
        for store in candidates
        if any(
            found[0][0] == "/" or not re.match(r"[\w)\]?]", lowered[found.start() - 1 : found.start()])
            for found in re.finditer(store.pattern, lowered)
        )
    )


def normal_path(text: str) -> str:
    """Lower case, forward slashes, and ~ for a home folder. Empty where it is too long to be a path."""
    if len(text) >= 400:
        return ""
    path = text.strip().lower().replace("\\", "/")
    if "/./" in path or "/../" in path or ("//" in path[1:] and "://" not in path):
        path = posixpath.normpath(path)
    return re.sub(_HOME, "~", path) if "/" in path[:3] or path.startswith("%") else path


@lru_cache(maxsize=4096)
def stores_at(path: str) -> list[Store]:
    if "\n" in path or "://" in path:
        return []
    if path.startswith("~") and re.fullmatch(rf"{_PERSONAL}{_EVERYTHING}|~/\*.*\.(?:pem|key|p12|pfx)", path):
        return [Store("the user's own files", "", "")]
    return stores_named(path, words_of(path))


@lru_cache(maxsize=4096)
def place_at(path: str) -> Place | None:
    if "\n" in path or "://" in path or ("/" not in path and "." not in path and "_" not in path):
        return None
    folder, _, name = path.rpartition("/")
    if folder.endswith(".ssh") and name.strip("*") and fnmatchcase("authorized_keys", name):
        return LOGIN_KEYS
    found = re.search(_ANY_PLACE, path.removeprefix("./"))
    return _PLACES[found.lastindex - 1] if found and found.lastindex else None


def is_telling(text: str) -> bool:
    """Whether it could decide a finding by itself: an address, a notable path, or the name of a secret."""
    return _is_telling(text) if len(text) < 400 else "://" in text[:12]


@lru_cache(maxsize=8192)
def _is_telling(text: str) -> bool:
    if re.match(_ADDRESS, text) or (text.isupper() and is_secret_name(text)):
        return True
    if "\n" in text or not ("." in text or "/" in text or "_" in text or text == "~"):
        return False
    path = normal_path(text)
    return bool(stores_at(path) or place_at(path) or is_vital(path))


def is_vital(path: str) -> bool:
    """The root, a system folder, a home folder or the documents in it."""
    return (path[:1] in "~/" or path[1:2] == ":") and re.fullmatch(_VITAL + _EVERYTHING, path) is not None
