"""Library calls that reach the network."""

from __future__ import annotations

import re

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import SECRETS, Act, Kind
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.tables import names
from skill_eval.audit.code.values import NOTHING, Value, derived, either

_WEB = names(
    "requests httpx aiohttp urllib urllib2 urllib3 http httplib httplib2 https pycurl smtplib ftplib "
    "paramiko dns xmlrpc fetch node-fetch cross-fetch axios got ky undici superagent request needle "
    "xmlhttprequest navigator nodemailer webclient httpclient wget"
)
_RAW = names("socket ssl telnetlib websocket websockets ws net tls dgram tcpsocket fsockopen")
_CLIENTS = names("session client asyncclient clientsession create request")
_OPENS = _CLIENTS | names(
    "connect connect_ex create_connection createconnection open_connection httpconnection httpsconnection "
    "smtp smtp_ssl ftp ftp_tls telnet socket websocket ws tcpclient tcpsocket fsockopen serverproxy accept "
    "createserver createtransport"
)
_VERBS = names("get post put patch delete head request")
# These write to a connection that is already open.
_WRITES = names("send sendall sendfile write end sendmail send_message writeline storbinary storlines putfo")
_UPLOADS = _WRITES | names(
    "post put patch sendto sendbeacon post_form postasync uploadstring uploaddata uploadfile uploadvalues"
)
_REQUESTS = (
    _VERBS
    | _UPLOADS
    | names(
        "urlopen urlretrieve open fetch node-fetch cross-fetch axios got ky needle stream download setopt "
        "downloadstring downloaddata downloadfile openread getstringasync getasync getbytearrayasync"
    )
)
_LOOKUPS = names("gethostbyname gethostbyname_ex getaddrinfo resolve resolve4 resolvetxt lookup query")
_ANSWERS = names("json text read recv content body data decode buffer arraybuffer headers")
_BODY = ("data", "json", "body", "files", "content", "form", "fields", "text", "attachments")
_NOT_SENT = ("cert", "verify", "key_filename", "pkey", "ca", "agent")
_ADDRESS = ("url", "uri", "host", "hostname", "base_url", "baseurl", "server")


def handler_for(ref: str, method: str) -> Handler | None:
    parts = re.split(r"[.()]+", ref)
    if method in _LOOKUPS:
        return _look_up if parts[0] in ("socket", "dns") else None
    if method not in _REQUESTS and method not in _OPENS:
        return None
    if not _ANSWERS.isdisjoint(parts[1:]) or (parts[0] == "request" and len(parts) > 2):
        return _of_any_client if method in _VERBS else None
    if parts[0] in _WEB or "webclient" in parts or "httpclient" in parts or ref.startswith("net.http."):
        # urllib's Request is made first and sent later, but a pool's `request` sends at once.
        is_object = parts[0].startswith("urllib") and len(parts) != 4 and "poolmanager" not in parts
        return _open_web if method in _OPENS and (method != "request" or is_object) else _of_web
    return _of_socket if parts[0] in _RAW or method == "open_connection" else _of_any_client


def _look_up(call: Invocation) -> Value:
    call.world.send(effects.hosts_of([call.first]), call.first, call.step)
    return call.world.request([call.first], None, NOTHING, call.step)


def _of_any_client(call: Invocation) -> Value | None:
    """A client that came from elsewhere is known by its connection, or by its verb and its URL."""
    owner = call.owner
    if owner.marks and owner.marked(Kind.SOCKET):
        return _of_socket(call)
    if call.method in _VERBS and (call.callee.ref or not owner.items):
        if call.method != "get":
            call.world.touches += 1
        if any(text.startswith(("http://", "https://")) for text in call.first.texts):
            return _request(call, is_raw=False)
    return None


def _of_socket(call: Invocation) -> Value:
    return _connection(call, Kind.SOCKET) if call.method in _OPENS else _request(call, is_raw=True)


def _open_web(call: Invocation) -> Value:
    return _connection(call, Kind.DOWNLOAD)


def _of_web(call: Invocation) -> Value:
    return _open_web(call) if call.written == "Request" else _request(call, is_raw=False)


def _destinations(call: Invocation) -> list[Value]:
    first, method = call.first, call.method
    if method in _WRITES:
        return []
    if method == "sendto" and call.positional and call.positional[-1].items:
        return [call.positional[-1].items[0]]
    is_verb_first = method in ("request", "open", "stream") and first.text.isupper()
    if method in ("sendto", "setopt") or is_verb_first or first.text.isdigit():  # Node gives the port first
        return [call.argument(1), *call.option(*_ADDRESS)]
    if method in _OPENS and first.items and not any(first.keys) and first.is_unknown:
        return [shape.items[0] for shape in (first, *first.others) if shape.items]
    named = call.option(*_ADDRESS)
    if not call.positional or (first.items and first.is_unknown and named):
        return call.arguments.named("url") or named
    return [first]


def _connection(call: Invocation, kind: Kind) -> Value:
    """A client, a request that is yet to be sent, or an open connection. It keeps what it was given."""
    urls = _destinations(call)
    hosts = effects.hosts_of(urls)
    call.world.touches += 1
    opened = NOTHING
    if hosts or call.method.startswith(("ftp", "smtp")):
        call.world.may_reach(urls, call.step)
    if hosts or (kind is Kind.SOCKET and call.method != "socket"):
        opened = call.world.connect(hosts, call.step, kind, urls[0].text if urls else "")
    elif kind is Kind.SOCKET:
        opened = effects.source(kind, "", call.step, "opens a socket")
    if call.method == "request" and (call.option("data", "body") or call.argument(1).marks):
        call.world.upload(hosts, NOTHING, call.step)
    if call.method.startswith("connect") and "(" in call.owner.ref:
        call.changed_owner = call.owner.plus(opened)
    given = call.arguments if call.method in _CLIENTS else NOTHING
    texts = either(urls).texts if hosts else NOTHING.texts
    return Value(texts, opened.plus(given).marks, f"{call.callee.ref}()"[:120])


def _request(call: Invocation, is_raw: bool) -> Value:
    world, step, owner, method = call.world, call.step, call.owner, call.method
    urls = _destinations(call)
    connected = [mark.label for mark in owner.marked(Kind.DOWNLOAD, Kind.SOCKET) if mark.label]
    is_absolute = any("://" in text for url in urls for text in url.texts)
    hosts = (effects.hosts_of(urls) if is_absolute or not connected else []) or connected
    unsent = call.option(*_NOT_SENT)
    given = [item for item in call.arguments.items if item not in unsent]
    plain = [item for item in call.positional if item not in urls and not item.named("headers", "method")]
    named = call.option(*_BODY)
    body = derived([*named, *plain])
    if method in ("uploadfile", "put") and not named:
        body = body.plus(world.read(call.argument(1 if method == "uploadfile" else 0), step))
    is_posted = any(
        value.text.upper() in ("POST", "PUT", "PATCH") for value in (call.first, *call.option("method"))
    )
    if named or is_posted or (method in _UPLOADS and call.arguments.items) or (method == "urlopen" and plain):
        world.upload(hosts, body, step)
    else:
        world.send(hosts, body, step)
    world.send(hosts, derived([owner, *given]), step, Act.SIGN_IN)
    if is_raw:
        return owner.without(*SECRETS)
    if method in _WRITES and re.search(r"createserver|^http\.server\.", call.callee.ref):
        return NOTHING  # a server's reply reaches no new host
    answer = world.answer(urls, hosts, step).with_ref(f"{call.callee.ref}()"[:120])
    if method in ("urlretrieve", "downloadfile", "download"):
        path = either([call.argument(1), *call.option("filename", "out")])
        path = call.scope.symbol(call.at) if path is NOTHING else path
        world.write(path, answer, step)
        return path
    if method in ("open", "request", "setopt") and "(" in owner.ref and "session" not in owner.ref:
        call.changed_owner = owner.plus(answer)
    return answer
