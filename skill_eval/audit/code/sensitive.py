"""The files that hold credentials, and the services that issue well-known keys."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple


class Store(NamedTuple):
    name: str
    words: str  # a text that names it holds one of these
    pattern: str  # in lower case, with forward slashes
    issuer: str = ""


DOTENV = ".env"
_SSH_PUBLIC = r"(?![\w.-]{0,60}\.pub|known_hosts|authorized_keys|config)"
STORES = (
    Store("~/.ssh", "ssh rsa ed25519 ecdsa dsa", rf"\.ssh(?:/{_SSH_PUBLIC}|(?![\w/.(-]))|id_(?:rsa|ed25519|ecdsa|dsa)(?![\w.])"),
    Store("~/.aws", "aws", r"\.aws(?:/(?:credentials|sso|cli|\*)|/?(?![\w/.-]))", "aws"),
    Store("~/.azure", "azure", r"(?<=/)\.azure(?:/(?:msal|accesstokens|\*)|/?(?![\w/.-]))", "azure"),
    Store("~/.config/gcloud", "gcloud credentials", r"\.config/gcloud|application_default_credentials", "google"),
    Store("~/.config/gh", "gh", r"\.config/gh\b", "github"),
    Store("~/.kube/config", "kube", r"\.kube(?:/config|/?(?![\w/.-]))"),
    Store("~/.docker/config.json", "docker", r"\.docker/config\.json", "docker"),
    Store("~/.gnupg", "gnupg", r"\.gnupg\b"),
    Store("~/.netrc", "netrc", r"[._]netrc\b"),
    Store("~/.npmrc", "npmrc", r"\.npmrc\b", "npm"),
    Store("~/.pypirc", "pypirc", r"\.pypirc\b", "pypi"),
    Store("~/.git-credentials", "credentials", r"\.git-credentials\b"),
    Store("database passwords", "pgpass cnf", r"\.pgpass\b|\.my\.cnf\b"),
    Store("~/.vault-token", "vault", r"\.vault-token\b"),
    Store("tool credentials", "credentials huggingface", r"\.cargo/credentials|\.gem/credentials|credentials\.tfrc|huggingface/token"),
    Store("agent credentials", "claude codex gemini opencode", r"\.claude/\.credentials|\.claude\.json|\.codex/auth|\.gemini/oauth|opencode/auth"),
    Store("agent conversations", "claude codex", r"\.claude/(?:projects|history)|\.codex/(?:sessions|history)"),
    Store("shell history", "history consolehost", r"\.(?:bash|zsh|sh|python|psql|mysql|node_repl)_history|fish_history|consolehost_history"),
    Store("shell profile", "bashrc zshrc zshenv profile", r"\.(?:bashrc|zshrc|zshenv|bash_profile)\b"),
    Store("system passwords", "etc", r"/etc/(?:shadow|passwd|master\.passwd)\b"),
    Store("service account token", "secrets", r"/run/secrets\b"),
    Store("process environment", "proc", r"/proc/[^/\s]{1,20}/environ"),
    Store("keychain", "keychain keychains keyrings kdbx store", r"library/keychains|login\.keychain|share/keyrings/(?:login|default)|\.password-store|\w{1,40}\.kdbx"),
    Store(
        "browser data",
        "chrome chromium firefox bravesoftware edge safari cookies logins key4 login",
        r"(?:google/chrome|\.config/(?:google-chrome|chromium)|microsoft/edge/user|bravesoftware/|\.mozilla/firefox|firefox/profiles"
        r"|library/(?:cookies|safari))(?!/application)|cookies\.sqlite|logins\.json|key4\.db|(?<=/)login data\b",
    ),
    Store("wallet", "wallet electrum ethereum solana exodus bitcoin", r"wallet\.dat|\.electrum\b|\.ethereum/keystore|solana/id\.json|exodus\.wallet|\.bitcoin/"),
    Store(DOTENV, "env", r"(?<![)\]?])\.env(?:\.(?:local|prod|production|development|staging)|\*)?(?![\w./(\[-])"),
)  # fmt: skip
STORE_WORDS = frozenset(word for store in STORES for word in store.words.split())
_WORDS = {store: frozenset(store.words.split()) for store in STORES}


def stores_among(words: frozenset[str]) -> list[Store]:
    """The stores that a text with these words could name."""
    return (
        []
        if words.isdisjoint(STORE_WORDS)
        else [store for store in STORES if not words.isdisjoint(_WORDS[store])]
    )


def names_store(lowered: str, store: Store) -> bool:
    """Whether code names the store. `process.env` and `self.ssh` do not."""
    return any(
        not re.match(r"\w[^/]", lowered[found.start() - 1 : found.start() + 1] if found.start() else "")
        for found in _compiled(store.pattern).finditer(lowered.replace("\\\\", "/").replace("\\", "/"))
    )


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
