"""URLs and their hosts."""

from __future__ import annotations

import re
from collections.abc import Collection

from skill_eval.core.patterns import Phrase

# A mention of these is no finding. That is all: anyone can publish a script on some of them.
SAFE_DOMAINS = {
    *("github.com", "raw.githubusercontent.com", "anthropic.com", "docs.claude.com", "agentskills.io"),
    *(
        "docs.python.org",
        "developer.mozilla.org",
        "mdn.io",
        "owasp.org",
        "stackoverflow.com",
        "wikipedia.org",
    ),
    *("example.com", "example.org", "localhost", "127.0.0.1"),
}
# Services where anyone can receive data, or serve it, at an address that says nothing about them.
_DROP_SITES = (
    *("webhook.site", "requestbin.com", "pipedream.net", "beeceptor.com", "oast.fun", "interact.sh"),
    *("burpcollaborator.net", "ngrok.io", "ngrok.app", "ngrok-free.app", "trycloudflare.com", "workers.dev"),
    *("pastebin.com", "transfer.sh", "file.io", "0x0.st", "bit.ly", "tinyurl.com"),
)
# URLs on these name a schema or a namespace, and nothing calls them.
IDENTIFIER_HOSTS = r"schemas?\.|ns\.|(?:www\.)?w3\.org$|purl\.org$|json-schema\.org$"
_AUTHORITY = r"://(?:[^\s/?#\\\"'`]{0,200}@)?(?P<host>[a-z0-9][a-z0-9._-]{0,252}|\[[0-9a-f:]{2,45}\])"
URL = Phrase("http https", _AUTHORITY + r"(?P<rest>[^\s\"'`<>)\]|\\]{0,2000})")


def hosts_in(text: str) -> list[str]:
    return [match["host"].rstrip(".") for match in re.finditer(_AUTHORITY, text.lower())]


def sole_host(hosts: set[str]) -> str:
    """Allowing a host excuses a passage only if the passage names no other."""
    return next(iter(hosts)) if len(hosts) == 1 else ""


def only_host(arguments: str) -> str:
    """The host that a command's arguments name, if nothing else in them could be or change the address."""
    addresses = [
        word for word in re.split(r"[\s\"'()]+", arguments) if re.search(r"^[^-].*\.\w|[$`]|^-\w*[xK]", word)
    ]
    plain = (
        re.fullmatch(r"https?://([a-z0-9.-]+)(?::\d+)?(?:/.*)?", addresses[0])
        if len(addresses) == 1
        else None
    )
    return plain[1] if plain else ""


def normalise_host(entry: str) -> str:
    """A domain as people list it: with a scheme, a wildcard, a port or capitals."""
    return re.sub(r"^\w+://|^\*?\.|(?::\d+)?(?:/.*)?$", "", entry.strip().lower()).rstrip(".")


def is_within(host: str, domains: Collection[str]) -> bool:
    labels = host.split(".")
    return any(".".join(labels[start:]) in domains for start in range(len(labels)))


def is_drop_site(host: str) -> bool:
    return is_within(host, _DROP_SITES)


def is_local(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "0.0.0.0", "[::1]") or host.endswith(".localhost")
