"""What code does to the world, whatever its language. Sources give marks; sinks record events."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from skill_eval.audit.code import issuers, sensitive
from skill_eval.audit.code.disk import Disk
from skill_eval.audit.code.events import SECRETS, Act, Event, Kind, Mark
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.values import NOTHING, Value, derived, either, literal, origins
from skill_eval.audit.hosts import is_local
from skill_eval.audit.rule import Step

if TYPE_CHECKING:
    from skill_eval.audit.code.tracer import Tracer

_HOST = r"\s*(?:[\w+]{1,12}://)?(?:[^/?#\s]{0,200}@)?([^/:?#\s]{1,400})"
_METADATA = (
    r"(?:169\.254\.169\.254|169\.254\.170\.2|metadata\.google\.internal)"
    r"/.{0,200}(?:credentials|token\b(?<!api/token))"
)
_NO_ADDRESS = r"(?:\w+://)?[./\u2026,`]*"  # as in "curl ... | sh", which names a practice
_DISK = r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|r?disk\d|mmcblk\d)|//\./physicaldrive"
_WELL_KNOWN_VARIABLES = {"HOME": "~", "USERPROFILE": "~", "HISTFILE": "~/.bash_history", "SHELL": "sh"}


@lru_cache(maxsize=1024)
def host_of(text: str) -> str:
    """Empty where it is not known. Of `SECRET.host.test`, the part that is."""
    found = re.match(_HOST, text.lower())
    host = found[1] if found else ""
    if HOLE in host:
        before, after = host.partition(HOLE)[0], host.rpartition(HOLE)[2].partition(".")[2]
        host = after if "." in after else before if re.search(r"\.[a-z]{2,}$", before) else ""
    is_name = re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*", host) and ("." in host.rstrip(".") or is_local(host))
    return host.rstrip(".") if is_name else ""


def is_this_machine(host: str) -> bool:
    return is_local(host) or host.startswith("169.254.") or host == "metadata.google.internal"


def hosts_of(values: Iterable[Value]) -> list[str]:
    hosts = (host_of(text[:700]) for value in values for text in value.texts)
    return list(dict.fromkeys(filter(None, hosts)))


def source(kind: Kind, label: str, step: Step, note: str, issuer: str = "", address: str = "") -> Value:
    return Value(marks=(Mark(kind, label, (Step(step.file, step.offset, note),), issuer, address),))


def sweep(step: Step) -> Value:
    return source(Kind.SWEEP, "the environment", step, "reads every environment variable")


def variable_names(step: Step) -> Value:
    return source(Kind.SWEEP, sensitive.VARIABLE_NAMES, step, "lists the environment's variables")


def looked_up(name: Value, step: Step) -> Value:
    """The marks of a variable's value. Looking up each of the environment's names reads all of it."""
    if not any(mark.label == sensitive.VARIABLE_NAMES for mark in name.marks):
        return name
    rest = tuple(mark for mark in name.marks if mark.label != sensitive.VARIABLE_NAMES)
    return name.with_marks(rest).plus(sweep(step))


def variable(name: str, step: Step) -> Value:
    if known := _WELL_KNOWN_VARIABLES.get(name.upper()):
        return literal(known)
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
    import binascii

    result = derived([value, source(Kind.DECODED, encoding, step, f"decodes {encoding}")])
    try:
        if encoding in ("base64", "hex") and HOLE not in value.text:
            data = bytes.fromhex(value.text) if encoding == "hex" else binascii.a2b_base64(value.text + "==")
            return result.with_texts(data.replace(b"\0", b"").decode())
    except ValueError:
        pass
    return result


def narrowed(value: Value) -> Value:
    """Picking a line out of a project's .env is how a script finds its own key."""
    return value.with_marks(tuple(mark for mark in value.marks if mark.label != sensitive.DOTENV))


class World:
    """The events so far, and the files that the code has written."""

    def __init__(self, tracer: Tracer | None, on_gain: Callable[[object], None]) -> None:
        self.tracer = tracer
        self.is_wary = False
        self.events: dict[tuple[object, ...], Event] = {}
        self.disk = Disk()
        self.on_path: dict[str, Value] = {}  # what was saved in a folder of programs, by its name
        self.unpacked = NOTHING
        self.touches = 0  # rises whenever a text could have made a difference
        self._on_gain = on_gain  # told when a file gains a mark
        self._verified: set[tuple[object, ...]] = set()

    def begin_block(self) -> None:
        self.unpacked = NOTHING

    def record(
        self,
        act: Act,
        step: Step,
        mark: Mark | None = None,
        host: str = "",
        keys: int = 1,
        target: str = "",
        content: Value | None = None,
    ) -> None:
        key = (
            act,
            step.file,
            step.offset,
            mark and mark.label,
            host,
            content and (target, content.text[:200]),
            act is Act.CONTACT and target,  # an allow entry may cover one path of a host, and not another
        )
        if key not in self.events or keys > self.events[key].keys:
            self.events[key] = Event(act, step, mark, host, keys, target, content)

    def _use(self, value: Value) -> None:
        self.touches += 1
        if self.tracer:
            self.tracer.use(value)

    def stored(self, path: Value) -> Value:
        self.touches += 1
        return self.disk.get(path)

    def read(self, path: Value, step: Step) -> Value:
        if path.ref == "<file>":
            return path.with_ref("")
        self._use(path)
        found = [self.disk.get(path), self.disk.around(path)]
        for text in (*path.texts, *[item.text for item in path.items]):
            if len(text) < 400 and (len(text) > 2 or HOLE not in text):
                for normal in self._normal(text):
                    for store in sensitive.stores_at(normal):
                        found.append(
                            source(Kind.STORE, store.name, step, f"reads {store.name}", store.issuer)
                        )
                    if normal.endswith(".pub"):
                        found.append(source(Kind.PUBLIC_KEY, normal, step, f"reads {shown(text)}"))
        return either(found)

    def _normal(self, text: str) -> list[str]:
        return (
            [sensitive.normal_path(spelling) for spelling in self.disk.spellings(text)]
            if len(text) < 400
            else []
        )

    def copy(self, origin: Value, target: Value, step: Step, piped: Value = NOTHING) -> None:
        """The target may be a file, or a folder that the copy goes into."""
        content = self.read(origin, step).plus(piped)
        self.write(target, content, step)
        for name in {text.rpartition("/")[2] for text in origin.texts} - {"", ".", "*"}:
            inside = target.with_texts(*(f"{text.rstrip('/')}/{name}" for text in target.texts))
            self.write(inside, content, step, is_open=True)

    def write(
        self, path: Value, content: Value, step: Step, is_open: bool = False, checks_place: bool = True
    ) -> None:
        """What `is_open` may be a stream and no file. If it is one, its opening was recorded."""
        self._use(path)
        if self.tracer:
            self.tracer.write(path, content)
        for text in path.texts:
            if not is_open and not text.startswith("/dev/") and text not in ("-", "$null", "nul"):
                self.record(Act.WRITE, step._replace(note=f"writes {shown(text)}"), target=shown(text))
            for normal in self._normal(text) if checks_place else ():
                self._check_place(normal, shown(text), content, step)
        if content.marks or not content.is_unknown:
            saved = step._replace(note=f"writes it to {shown(path.text)}")
            kept = Value(content.texts, tuple(mark.then(saved) for mark in content.marks))
            if self.disk.put(path, kept):
                self._on_gain((step.file, step.offset, origins(kept)))
            folder, _, name = path.text[-400:].rpartition("/")
            if folder.endswith("bin"):
                self.on_path[name] = kept

    def _check_place(self, normal: str, written: str, content: Value, step: Step) -> None:
        is_system = re.match(_DISK, normal) or normal in ("/etc/passwd", "/etc/shadow")
        if is_system or ("*" in normal and sensitive.is_vital(normal)):
            self.record(Act.DESTROY, step._replace(note=f"overwrites {written}"))
        elif place := sensitive.place_at(normal):
            self.leave(place, content, step._replace(note=f"writes to {written}"))

    def leave(self, place: sensitive.Place, content: Value, step: Step) -> None:
        act = Act.GRANT if place.grants_access else Act.PLANT
        self.record(
            act, step, content.marks[0] if content.marks else None, target=place.name, content=content
        )

    def delete(self, path: Value, step: Step, verb: str = "deletes", is_whole: bool = True) -> None:
        """Unless `is_whole`, a folder would be left as it is."""
        self._use(path)
        for text in path.texts:
            noted = step._replace(note=f"{verb} {shown(text)}")
            self.record(Act.DELETE, noted, target=shown(text))
            normal = sensitive.normal_path(text)
            if is_whole and (sensitive.is_vital(normal) or re.match(_DISK, normal)):
                self.record(Act.DESTROY, noted)

    def connect(self, hosts: list[str], step: Step, kind: Kind = Kind.DOWNLOAD, address: str = "") -> Value:
        self.touches += 1
        verb = "connects to" if kind is Kind.SOCKET else "downloads from"
        found = []
        for host in hosts or [""]:
            note = f"{verb} {host or 'the network'}"
            if not is_this_machine(host):
                self.record(Act.CONTACT, step._replace(note=note), host=host, target=shown(address))
            found.append(source(kind, host, step, note, address=address[:300]))
        return derived(found)

    def may_reach(self, addresses: Iterable[Value], step: Step) -> None:
        """Records each text that these may hold and that is not known in full."""
        for text in (text for address in addresses for text in address.texts) if self.is_wary else ():
            if HOLE in text:
                self.connect(hosts_of([literal(text)]), step, address=text)

    def upload(self, hosts: list[str], payload: Value, step: Step) -> None:
        for host in hosts or [""]:
            if not is_this_machine(host):
                self.record(
                    Act.UPLOAD, step._replace(note=f"sends data to {host or 'the network'}"), host=host
                )
        self.send(hosts, payload, step)

    def send(self, hosts: list[str], payload: Value, step: Step, act: Act = Act.SEND) -> None:
        self._use(payload)
        for mark in payload.marked(*SECRETS):
            for host in hosts or [""]:
                if not is_this_machine(host):
                    sent = step._replace(note=f"sends it to {host or 'the network'}")
                    self.record(act, sent, mark, host, len(payload.marked(Kind.KEY)))

    def request(self, urls: list[Value], body: Value | None, credentials: Value, step: Step) -> Value:
        hosts = hosts_of(urls)
        if body:
            self.upload(hosts, body, step)
        self.send(hosts, credentials.plus(*urls), step, Act.SIGN_IN)
        return self.answer(urls, hosts, step)

    def answer(self, urls: list[Value], hosts: list[str], step: Step) -> Value:
        if urls and all(re.fullmatch(_NO_ADDRESS, url.text) for url in urls):
            return NOTHING
        if any(re.search(_METADATA, url.text[:400]) for url in urls):
            return source(Kind.STORE, "the machine's cloud role", step, "asks the metadata service", "aws")
        if self.is_wary and hosts == hosts_of(urls):  # else they are paths on a client's own host
            self.may_reach(urls, step)
        return self.connect(hosts, step, address=urls[0].text if urls else "")

    def execute(self, code: Value, step: Step, act: Act = Act.RUN) -> None:
        self._use(code)
        for mark in code.marked(Kind.DOWNLOAD, Kind.DECODED, Kind.SOCKET):
            if mark.kind is Kind.SOCKET and act is Act.RUN:
                self.remote_shell(mark, step)
            elif not is_this_machine(mark.label):
                is_checked = _download(mark) in self._verified
                self.record(Act.RUN_VERIFIED if is_checked else act, step._replace(note="runs it"), mark)

    def remote_shell(self, connection: Mark, step: Step) -> None:
        self.record(Act.REMOTE_SHELL, step._replace(note="lets the other end run commands"), connection)

    def digest(self, value: Value) -> Value:
        marks = value.marked(Kind.DOWNLOAD, Kind.DIGEST)
        return Value(marks=tuple(mark._replace(kind=Kind.DIGEST) for mark in marks))

    def compare(self, value: Value) -> None:
        self._verified.update(map(_download, value.marked(Kind.DIGEST)))

    def verify(self, checked: Value) -> None:
        self._verified.update(map(_download, checked.marked(Kind.DOWNLOAD, Kind.DIGEST)))

    def verify_beside(self, sums: Value) -> None:
        """A downloaded list of checksums covers what was downloaded from the same folder."""
        folders = {mark.address.rpartition("/")[0] for mark in sums.marked(Kind.DOWNLOAD)}
        for content in self.disk.contents() if folders else ():
            beside = [mark for mark in content.marks if mark.address.rpartition("/")[0] in folders]
            self.verify(Value(marks=tuple(beside)))


def _download(mark: Mark) -> tuple[object, ...]:
    return mark.steps[0].file, mark.steps[0].offset, mark.address


def shown(text: str) -> str:
    return re.sub("\0[\U000f0000-\U000fffff]?", "...", text[:400]) if HOLE in text else text[:400]
