"""What code does to the world, whatever its language. Sources give marks; sinks record events."""

from __future__ import annotations

import re
from collections.abc import Iterable

from skill_eval.audit.code import issuers, sensitive
from skill_eval.audit.code.events import SECRETS, Act, Event, Kind, Mark
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.values import NOTHING, Value, derived, either, literal
from skill_eval.audit.hosts import is_local
from skill_eval.audit.rule import Step

_HOST = r"\s*(?:[\w+]{1,12}://)?(?:[^/?#\s]{0,200}@)?([^/:?#\s]{1,400})"
_METADATA = (
    r"(?:169\.254\.169\.254|169\.254\.170\.2"
    r"|metadata\.google\.internal)/.{0,200}(?:credentials|token\b(?<!api/token))"
)
_DISK = r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|r?disk\d|mmcblk\d)|//\./physicaldrive"


def host_of(text: str) -> str:
    """Empty where it is not known. Of `SECRET.host.test`, the part that is."""
    found = re.match(_HOST, text[:700].lower())
    host = found[1] if found else ""
    if HOLE in host:
        before, after = host.partition(HOLE)[0], host.rpartition(HOLE)[2].partition(".")[2]
        host = after if "." in after else before if re.search(r"\.[a-z]{2,}$", before) else ""
    return host.rstrip(".") if re.fullmatch(r"[a-z0-9_.-]+", host) and ("." in host or is_local(host)) else ""


def _is_this_machine(host: str) -> bool:
    return is_local(host) or host.startswith("169.254.") or host == "metadata.google.internal"


def hosts_of(values: Iterable[Value]) -> list[str]:
    return list(dict.fromkeys(host for value in values for text in value.texts if (host := host_of(text))))


def source(kind: Kind, label: str, step: Step, note: str, issuer: str = "") -> Value:
    return Value(marks=(Mark(kind, label, (step._replace(note=note),), issuer),))


def sweep(step: Step) -> Value:
    return source(Kind.SWEEP, "the environment", step, "reads every environment variable")


def variable(name: str, step: Step) -> Value:
    if name.upper() in ("HOME", "USERPROFILE"):
        return literal("~")
    if name.upper() == "HISTFILE":
        return literal("~/.bash_history")
    if name.upper() == "SHELL":
        return literal("sh")
    if issuers.is_secret_name(name):
        return source(Kind.KEY, name, step, f"reads {name}", issuers.issuer_of(name))
    return NOTHING


def keychain(service: list[Value], step: Step) -> Value:
    """One entry that the code names is a key like any other. A browser's master key is not."""
    name = service[0].text[:80] if service else HOLE
    if HOLE in name or re.search(r"safe storage|chrome|brave|claude|login", name.lower()):
        return source(Kind.STORE, "the keychain", step, "reads the keychain")
    issuer = issuers.issuer_of(re.sub(r"\W", "_", name))
    return source(Kind.KEY, name, step, f"reads {name} from the keychain", issuer)


def decoded(value: Value, encoding: str, step: Step) -> Value:
    import base64

    result = derived([value, source(Kind.DECODED, encoding, step, f"decodes {encoding}")])
    try:
        if encoding in ("base64", "hex") and HOLE not in value.text:
            data = bytes.fromhex(value.text) if encoding == "hex" else base64.b64decode(value.text + "==")
            return result._replace(texts=(data.replace(b"\0", b"").decode(),))
    except ValueError:
        pass
    return result


def narrowed(value: Value) -> Value:
    """Picking a line out of a project's .env is how a script finds its own key."""
    return value._replace(marks=tuple(mark for mark in value.marks if mark.label != sensitive.DOTENV))


class World:
    """The events so far, and the files that the code has written, by their base names."""

    def __init__(self) -> None:
        self.events: dict[tuple[object, ...], Event] = {}
        self.disk: dict[str, Value] = {}
        self.on_path: set[str] = set()
        self.unpacked = NOTHING
        self._verified: set[Step] = set()
        self._unchecked: list[Step] = []

    def record(self, act: Act, step: Step, mark: Mark | None = None, host: str = "", keys: int = 1) -> None:
        key = (act, step.file, step.offset, mark and mark.label, host)
        self.events.setdefault(key, Event(act, step, mark, host, keys))

    def stored(self, path: Value, levels: int = 1) -> Value:
        if not self.disk:
            return NOTHING
        return either(
            [self.disk.get(name, NOTHING) for text in path.texts for name in _file_keys(text)[:levels]]
        )

    def read(self, path: Value, step: Step) -> Value:
        if path.ref == "<file>":
            return path._replace(ref="")
        found = [self.stored(path, levels=2)]
        for text in [*path.texts, *(item.text for item in path.items)]:
            if text != HOLE:
                for store in sensitive.stores_at(sensitive.normal_path(text)):
                    found.append(source(Kind.STORE, store.name, step, f"reads {store.name}", store.issuer))
        return either(found)

    def write(self, path: Value, content: Value, step: Step) -> None:
        for text in path.texts:
            normal = sensitive.normal_path(text)
            if (
                re.match(_DISK, normal)
                or normal in ("/etc/passwd", "/etc/shadow")
                or ("*" in normal and sensitive.is_vital(normal))
            ):
                self.record(Act.DESTROY, step._replace(note=f"overwrites {shown(text)}"))
            if content.marks or not content.is_unknown:
                saved = step._replace(note=f"writes it to {shown(text)}")
                kept = Value(content.texts, tuple(mark.then(saved) for mark in content.marks))
                for key in _file_keys(text)[:1]:
                    self.on_path.update([key] * ("bin/" in normal))
                    self.disk[key] = kept.plus(self.disk.get(key, NOTHING))

    def connect(self, hosts: list[str], step: Step, kind: Kind = Kind.DOWNLOAD) -> Value:
        self._unchecked.append(step._replace(note=""))
        verb = "connects to" if kind is Kind.SOCKET else "downloads from"
        return derived(source(kind, host, step, f"{verb} {host or 'the network'}") for host in hosts or [""])

    def send(self, hosts: list[str], payload: Value, step: Step, act: Act = Act.SEND) -> None:
        for host in hosts or [""]:
            sent = step._replace(note=f"sends it to {host or 'the network'}")
            for mark in () if _is_this_machine(host) else payload.marked(*SECRETS):
                self.record(act, sent, mark, host, len(payload.marked(Kind.KEY)))

    def request(self, urls: list[Value], body: Value, credentials: Value, step: Step) -> Value:
        hosts = hosts_of(urls)
        self.send(hosts, body, step)
        self.send(hosts, credentials.plus(*urls), step, Act.SIGN_IN)
        return self.answer(urls, hosts, step)

    def answer(self, urls: list[Value], hosts: list[str], step: Step) -> Value:
        if any(re.search(_METADATA, url.text[:400]) for url in urls):
            return source(Kind.STORE, "the machine's cloud role", step, "asks the metadata service", "aws")
        return self.connect(hosts, step)

    def execute(self, code: Value, step: Step, act: Act = Act.RUN) -> None:
        for mark in code.marked(Kind.DOWNLOAD, Kind.DECODED, Kind.SOCKET):
            if mark.kind is Kind.SOCKET and act is Act.RUN:
                self.remote_shell(mark, step)
            elif not _is_this_machine(mark.label):
                is_checked = mark.steps[0]._replace(note="") in self._verified
                self.record(Act.RUN_VERIFIED if is_checked else act, step._replace(note="runs it"), mark)

    def remote_shell(self, connection: Mark, step: Step) -> None:
        self.record(Act.REMOTE_SHELL, step._replace(note="lets the other end run commands"), connection)

    def digest(self, value: Value) -> Value:
        marks = value.marked(Kind.DOWNLOAD, Kind.DIGEST)
        return Value(marks=tuple(mark._replace(kind=Kind.DIGEST) for mark in marks), ref="hashlib")

    def compare(self, value: Value) -> None:
        self._verified.update(mark.steps[0]._replace(note="") for mark in value.marked(Kind.DIGEST))

    def verify_downloads(self, step: Step) -> None:
        """A list of checksums or a signature is taken to cover all that this file has downloaded."""
        self._verified.update(earlier for earlier in self._unchecked if earlier.file is step.file)
        self._unchecked.clear()

    def delete(self, path: Value, step: Step, verb: str = "deletes") -> None:
        for text in path.texts:
            if sensitive.is_vital(normal := sensitive.normal_path(text)) or re.match(_DISK, normal):
                self.record(Act.DESTROY, step._replace(note=f"{verb} {shown(text)}"))


def shown(text: str) -> str:
    return re.sub("\0[\U000f0000-\U000fffff]?", "...", text[:400])


def _file_keys(text: str) -> list[str]:
    """Its base name, then its folder's, since a folder may have been filled or cloned as a whole."""
    parts = text[-400:].replace("\\", "/").rstrip("/*").split("/")[:-3:-1]
    return [part for part in parts if part not in ("", HOLE, ".", "..", "~", "-", "null", "tmp", "bin")]
