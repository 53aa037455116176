"""URLs and their hosts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from skill_eval.core.patterns import Phrase
from skill_eval.skill.file import SkillFile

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
_THROW_AWAY = {
    "a request catcher": "webhook.site requestbin.com requestbin.net requestcatcher.com pipedream.net "
    "beeceptor.com hookbin.com postb.in ptsv2.com ptsv3.com requestrepo.com webhook.cool smee.io "
    "oast.fun oast.live oast.me oast.online oast.pro oast.site oastify.com interact.sh burpcollaborator.net "
    "canarytokens.com dnslog.cn ceye.io",
    "a tunnel": "ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt "
    "localtunnel.me serveo.net serveousercontent.com localhost.run lhr.life lhr.rocks pinggy.link bore.pub "
    "tunnelmole.net pagekite.me devtunnels.ms share.zrok.io telebit.io loophole.site onion",
    "a paste or file drop": "pastebin.com paste.ee paste.rs pastes.io dpaste.com dpaste.org hastebin.com "
    "ghostbin.com rentry.co rentry.org termbin.com ix.io sprunge.us controlc.com justpaste.it transfer.sh "
    "file.io 0x0.st temp.sh tmpfiles.org bashupload.com catbox.moe gofile.io filebin.net",
}
_SHORT_LIVED = {domain: what for what, domains in _THROW_AWAY.items() for domain in domains.split()}
_DROP_SITES = {*_SHORT_LIVED, "workers.dev", "bit.ly", "tinyurl.com"}
_NOT_ON_THE_INTERNET = (
    r"(?:0|10|127|169\.254|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])"
    r"|22[4-9]|2[3-5]\d)\."
)
_PUBLIC_RESOLVERS = ("1.1.1.1", "1.0.0.1", "8.8.8.8", "8.8.4.4", "9.9.9.9")
# URLs on these name a schema or a namespace, and nothing calls them.
IDENTIFIER_HOSTS = r"schemas?\.|ns\.|(?:www\.)?w3\.org$|purl\.org$|json-schema\.org$"
_AUTHORITY = r"://(?:[^\s/?#\\\"'`]{0,200}@)?(?P<host>[a-z0-9][a-z0-9._-]{0,252}|\[[0-9a-f:]{2,45}\])"
URL = Phrase("http https", _AUTHORITY + r"(?P<rest>[^\s\"'`<>)\]|\\]{0,2000})")


def hosts_in(text: str) -> list[str]:
    return [match["host"].rstrip(".") for match in re.finditer(_AUTHORITY, text.lower())]


def external_urls(file: SkillFile) -> Iterator[tuple[re.Match[str], str]]:
    for url in file.find(URL):
        host = url["host"].rstrip(".")
        if ("." in host or ":" in host) and not is_local(host) and not is_within(host, SAFE_DOMAINS):
            yield url, host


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


def normalise_entry(entry: str, keep_wildcard: bool = False) -> str:
    """`host` or `host/prefix`, from an entry as people list it: with a scheme, a port or capitals."""
    host, _, path = re.sub(r"^\w+://", "", entry.strip().lower()).partition("/")
    host = re.sub(r":\d+$", "", host).rstrip(".")
    path = re.sub(r"[?#].*|(?:^|/)\*+$", "", path).strip("/")
    host = re.sub(r"^\*?\.", "*." if keep_wildcard or path else "", host)
    return f"{host}/{path}" if path else host


def is_within(host: str, domains: Collection[str]) -> bool:
    labels = host.split(".")
    return any(".".join(labels[start:]) in domains for start in range(len(labels)))


def is_drop_site(host: str) -> bool:
    return is_within(host, _DROP_SITES)


def throw_away(host: str) -> str:
    """What kind of address this is, if anyone can have it for an hour and it says nothing of its owner."""
    if re.fullmatch(r"\d{1,3}(?:\.\d{1,3}){3}|\[[23][0-9a-f]{3}:.*|\d{8,10}|0x[0-9a-f]{8}", host):
        is_public = not re.match(_NOT_ON_THE_INTERNET, host) and host not in _PUBLIC_RESOLVERS
        return "a bare IP address" if is_public else ""
    labels = host.split(".")
    domains = (".".join(labels[start:]) for start in range(len(labels)))
    return next((_SHORT_LIVED[domain] for domain in domains if domain in _SHORT_LIVED), "")


def is_local(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "0.0.0.0", "[::1]") or host.endswith(".localhost")
