"""Library calls that reach the network."""

from __future__ import annotations

import re

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import SECRETS, Act, Kind
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, derived, either
from skill_eval.audit.code.wording import names

_WEB = names(
    "requests httpx aiohttp urllib urllib2 urllib3 http httplib httplib2 https pycurl smtplib ftplib "
    "paramiko dns xmlrpc fetch node-fetch axios got ky undici superagent request needle xmlhttprequest "
    "navigator nodemailer webclient httpclient wget"
)
_RAW = names("socket ssl telnetlib websocket websockets ws net tls dgram tcpsocket fsockopen")
_OPENS = names(
    "connect connect_ex create_connection createconnection open_connection httpconnection httpsconnection "
    "smtp smtp_ssl ftp ftp_tls telnet socket websocket ws tcpclient tcpsocket fsockopen serverproxy accept "
    "createserver createtransport session client asyncclient clientsession create request"
)
_VERBS = names("get post put patch delete head request")
_SENDS = _VERBS | names(
    "urlopen urlretrieve open fetch node-fetch axios got ky needle stream send sendall sendto sendfile "
    "write end sendmail send_message storbinary storlines putfo sendbeacon post_form download setopt "
    "downloadstring downloaddata downloadfile uploadstring uploaddata uploadfile uploadvalues openread "
    "getstringasync postasync getasync getbytearrayasync writeline"
)
_LOOKUPS = names("gethostbyname gethostbyname_ex getaddrinfo resolve resolve4 resolvetxt lookup query")
_ANSWERS = names("json text read recv content body data decode buffer arraybuffer")
_BODY = ("data", "json", "body", "files", "content", "form", "fields", "text", "attachments")
_NOT_SENT = ("cert", "verify", "key_filename", "pkey", "ca", "agent")


def call(site: Site) -> tuple[Value, Value | None] | None:
    """The answer, and the owner's new value if the call connects it."""
    method, owner, ref = site.method, site.owner, site.callee.ref
    if method not in _SENDS and method not in _OPENS and method not in _LOOKUPS:
        return None
    parts = re.split(r"[.()]+", ref)
    is_web = parts[0] in _WEB or "webclient" in parts or "httpclient" in parts or ref.startswith("net.http.")
    is_raw = not is_web and (
        parts[0] in _RAW or method == "open_connection" or bool(owner.marked(Kind.SOCKET))
    )
    urls = _destinations(site)
    if method in _LOOKUPS:
        return (
            (site.world.request(urls, site.first, NOTHING, site.step), None)
            if parts[0] in ("socket", "dns")
            else None
        )
    is_answer = not _ANSWERS.isdisjoint(parts[1:]) or (parts[0] == "request" and len(parts) > 2)
    # A client that came from elsewhere is known by its verb and its URL.
    is_request = method in _VERBS and re.match(r"https?://", site.first.text) and (ref or not owner.items)
    if (is_answer or not (is_web or is_raw)) and not is_request:
        return None
    is_object = method == "request" and (
        site.is_constructor
        or (parts[0].startswith("urllib") and len(parts) != 4 and "poolmanager" not in parts)
    )
    if method in _OPENS and (method != "request" or is_object):
        return _connection(site, urls, Kind.SOCKET if is_raw else Kind.DOWNLOAD)
    return _request(site, urls, is_raw)


def _destinations(site: Site) -> list[Value]:
    named = site.option("url", "uri", "host", "hostname", "base_url", "baseurl", "server")
    if site.method in ("send", "sendall", "write", "end", "sendmail", "send_message", "writeline"):
        return []
    if site.method in ("sendto", "setopt") or (
        site.method in ("request", "open", "stream") and site.first.text.isupper()
    ):
        return [
            site.positional[-1].items[0]
            if site.method == "sendto" and site.positional and site.positional[-1].items
            else site.argument(1)
        ]
    if site.first.text.isdigit():  # Node gives the port first
        return [site.argument(1)]
    is_address = (
        site.first.items and not any(site.first.keys) and site.first.is_unknown and site.method in _OPENS
    )
    first = site.first.items[0] if is_address else site.first
    return (
        (site.arguments.named("url") or named)
        if not site.positional or (first.items and first.is_unknown and named)
        else [first]
    )


def _connection(site: Site, urls: list[Value], kind: Kind) -> tuple[Value, Value | None]:
    """A client, a request that is yet to be sent, or an open connection. It keeps what it was given."""
    hosts = effects.hosts_of(urls)
    opened = site.world.connect(hosts, site.step, kind) if hosts or kind is Kind.SOCKET else NOTHING
    given = (
        site.arguments
        if site.method in ("request", "session", "client", "asyncclient", "clientsession", "create")
        else NOTHING
    )
    value = Value(
        either(urls).texts if hosts else NOTHING.texts, opened.plus(given).marks, f"{site.callee.ref}()"[:120]
    )
    is_method = site.method.startswith("connect") and "(" in site.owner.ref
    return value, site.owner.plus(opened) if is_method else None


def _request(site: Site, urls: list[Value], is_raw: bool) -> tuple[Value, Value | None]:
    world, step, owner = site.world, site.step, site.owner
    hosts = effects.hosts_of(urls) if "://" in either(urls).text or not owner.marks else []
    hosts = hosts or [mark.label for mark in owner.marked(Kind.DOWNLOAD, Kind.SOCKET) if mark.label]
    unsent = site.option(*_NOT_SENT)
    given = [item for item in site.arguments.items if not any(item is other for other in unsent)]
    plain = [
        item
        for item in site.positional
        if not any(item is url for url in urls) and not item.named("headers", "method")
    ]
    body = derived([*site.option(*_BODY), *plain])
    if site.method in ("uploadfile", "put") and not site.option(*_BODY):
        body = body.plus(world.read(site.argument(site.method == "uploadfile"), step))
    world.send(hosts, body, step)
    world.send(hosts, derived([owner, *given]), step, Act.SIGN_IN)
    if is_raw:
        return owner.without(*SECRETS), None
    answer = world.answer(urls, hosts, step)._replace(ref=f"{site.callee.ref}()"[:120])
    if site.method in ("urlretrieve", "downloadfile", "download"):
        path = either([site.argument(1), *site.option("filename", "out")])
        path = site.scope.run.symbol(site.at, site.scope) if path is NOTHING else path
        world.write(path, answer, step)
        return path, None
    return answer, owner.plus(answer) if site.method in (
        "open",
        "request",
        "setopt",
    ) and "(" in owner.ref and "session" not in owner.ref else None
