"""The files that hold credentials or that a user cannot afford to lose."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from skill_eval.core.patterns import words_of


class Store(NamedTuple):
    name: str
    words: str  # a text that names it holds one of these
    pattern: str  # in lower case, with forward slashes
    issuer: str = ""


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
    Store("tool credentials", "credentials", r"\.(?:cargo|gem|terraform\.d)/credentials"),
    Store("Hugging Face token", "huggingface", r"huggingface/token", "huggingface"),
    Store(
        "agent credentials",
        "claude codex gemini opencode",
        r"\.claude/\.credentials|\.claude\.json|\.codex/auth"
        r"|\.gemini/oauth|opencode/auth|claude_desktop_config",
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
        r"google/chrome(?!/application)|\.config/(?:google-chrome"
        r"|chromium)|microsoft/edge/user|bravesoftware/"
        r"|\.mozilla/firefox|firefox/profiles|library/(?:cookies"
        r"|safari)|cookies\.sqlite|logins\.json|key4\.db"
        r"|/login data\b",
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
_PERSONAL = r"~(?:/(?:documents|desktop|pictures|photos))?"
_VITAL = (
    rf"(?:{_PERSONAL}|~/(?:\.ssh|\.gnupg|\.aws|\.config|library"
    rf"|projects)|[a-z]:(?:/(?:windows(?:/system32)?|users))?"
    r"|/(?:bin|boot|etc|home|lib|opt|sbin|srv|usr|var|users|system|library|applications)|(?=/))"
)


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
    return re.sub(_HOME, "~", text.strip().lower().replace("\\", "/")) if len(text) < 400 else ""


@lru_cache(maxsize=512)
def stores_at(path: str) -> list[Store]:
    if "\n" in path or "://" in path:
        return []
    if re.fullmatch(_PERSONAL + _EVERYTHING, path) or re.fullmatch(r"~/\*.*\.(?:pem|key|p12|pfx)", path):
        return [Store("the user's own files", "", "")]
    return stores_named(path, words_of(path))


def is_vital(path: str) -> bool:
    """The root, a system folder, a home folder or the documents in it."""
    return re.fullmatch(_VITAL + _EVERYTHING, path) is not None
