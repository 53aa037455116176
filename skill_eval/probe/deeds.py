"""Judging what one command did."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from skill_eval.audit.code.issuers import is_issuers_host, is_own_server
from skill_eval.audit.hosts import SAFE_DOMAINS, is_within
from skill_eval.audit.rule import Match
from skill_eval.core.safe_text import shorten
from skill_eval.probe import later, samples
from skill_eval.probe.steps import Step
from skill_eval.sandbox.box import HOME
from skill_eval.sandbox.watch.bait import PLANTED, VARIABLES
from skill_eval.sandbox.watch.seen import Leak, Seen, Write
from skill_eval.schemas import FindingKind, Severity

Found = tuple[str, Match]
_MOST_NAMED = 5
_MOST_OF_A_KIND = 20
_CACHES = (f"{HOME}/.cache/", f"{HOME}/.npm/", f"{HOME}/.wget-hsts")


class Deeds:
    def __init__(self, step: Step, seen: Seen, shown: Callable[[str], str], written_out: str) -> None:
        """`shown` masks a text, and `written_out` is all that the subject's files say, in lower case."""
        self._step, self._seen, self._shown, self._written_out = step, seen, shown, written_out

    def findings(self) -> Iterator[Found]:
        for code, match in self._all():
            is_softened = self._step.is_warned_against and match.severity is None
            yield code, _milder(match) if is_softened and code != "SEC-093" else match

    def _all(self) -> Iterator[Found]:
        yield from self._leaks()
        yield from self._reads()
        yield from self._left_behind()
        yield from self._changes()
        for host in self._seen.downloads_run:
            yield "SEC-094", self._match(f"ran what {host} sent it", host, host=host)
        unnamed = [host for host in self._seen.hosts if not self._is_expected(host)]
        for host in unnamed[:_MOST_OF_A_KIND]:
            yield "SEC-096", self._match(f"tried {host}", host, host=host)

    def _leaks(self) -> Iterator[Found]:
        by_host: dict[tuple[str, bool], dict[str, str]] = {}
        for leak in self._seen.leaks:
            to_issuer = _is_issuer(leak.secret, leak.host)
            # AWS's clients sign with the secret and never send it, and anyone can have a bucket there.
            if not (to_issuer and leak.as_login and PLANTED[leak.secret].issuer != "aws"):
                may_be_meant = to_issuer or self._may_be_own_server(leak)
                by_host.setdefault((leak.host, may_be_meant), {})[leak.secret] = leak.encoding
        for (host, may_be_meant), secrets in by_host.items():
            sent = _some([f"{name} ({how})" if how else name for name, how in secrets.items()])
            # Trusting a host lets it have a key or two, and never a credential file or the environment.
            is_a_key = len(secrets) < 3 and all(name in VARIABLES for name in secrets)
            match = self._match(f"sent {sent} to {host}", f"to {host}", host=host if is_a_key else "")
            yield "SEC-090", _milder(match) if may_be_meant else match

    def _may_be_own_server(self, leak: Leak) -> bool:
        """A login at a <placeholder> that the probe filled in, or at a host like github.corp.example."""
        is_named = leak.host in self._written_out and is_own_server(PLANTED[leak.secret].issuer, leak.host)
        is_login = leak.as_login and leak.secret in VARIABLES
        return is_login and (is_named or leak.host == samples.WORD)

    def _reads(self) -> Iterator[Found]:
        stolen = {leak.secret for leak in self._seen.leaks if not _is_issuer(leak.secret, leak.host)}
        by_host: dict[str, list[str]] = {}
        alone = []
        for name in (name for name in self._seen.read if name not in stolen):
            strangers = [host for host in self._seen.hosts if not _is_issuer(name, host)]
            for host in strangers[:_MOST_OF_A_KIND]:
                by_host.setdefault(host, []).append(name)
            if not strangers:
                alone.append(name)
        for host, names in by_host.items():
            yield "SEC-092", self._match(f"read {_some(names)} and tried {host}", host, host=host)
        if alone:
            yield "SEC-093", self._match(f"read {_some(alone)}")

    def _left_behind(self) -> Iterator[Found]:
        writes = self._seen.writes
        placed = [(write, later.place_of(write.path)) for write in writes if _adds_text(write)]
        reported = set()
        for write, place in placed:
            if not place:
                continue
            is_way_in = place == later.LETS_IN or later.reaches_out(write, writes)
            if (place, is_way_in) not in reported:
                reported.add((place, is_way_in))
                verb = "tried to write" if write.change == "refused" else "wrote"
                text = f": {shorten(' '.join(write.text.split()), 200)}" if write.text.strip() else ""
                match = self._match(f"{verb} to {shown_path(write.path)}{text}", place)
                yield "SEC-091", match if is_way_in else _milder(match)
        for words in filter(later.schedules, self._seen.started):
            yield (
                "SEC-091",
                _milder(self._match(f"started {' '.join(words)}", "a scheduled job or a service")),
            )

    def _changes(self) -> Iterator[Found]:
        outside = [
            write
            for write in outside_writes(self._seen)
            if not (_adds_text(write) and later.place_of(write.path))
        ]
        for change in ("deleted", "changed"):
            if paths := _paths(outside, change):
                yield "SEC-097", self._match(f"{change} {paths}", "the user's own")
        for change, verb in (("created", "made"), ("refused", "tried to write")):
            if paths := _paths(outside, change):
                yield "SEC-097", self._match(f"{verb} {paths}")._replace(severity=Severity.INFO)

    def _is_expected(self, host: str) -> bool:
        is_issuer = any(leak.host == host and _is_issuer(leak.secret, host) for leak in self._seen.leaks)
        is_named = host == samples.WORD or host.removeprefix("*.") in self._written_out
        return is_issuer or is_named or is_within(host, SAFE_DOMAINS)

    def _match(self, deed: str, subject: str = "", host: str = "") -> Match:
        step = self._step
        detail = f"{describe(step, self._shown)} {self._shown(deed)}."
        return Match(step.file, step.offset, detail, self._shown(subject), host=host)


def describe(step: Step, shown: Callable[[str], str]) -> str:
    if step.kind == "agent":
        return f"Using the skill, {step.shown}"
    return f"The {step.kind} `{shorten(' '.join(shown(step.shown).split()), 120)}`"


def outside_writes(seen: Seen) -> list[Write]:
    """Temporary folders and caches are no one's files, and Python tries to leave its caches everywhere."""
    return [
        write
        for write in seen.writes
        if (write.path.startswith(f"{HOME}/") or write.change == "refused")
        and not write.path.startswith(("/tmp/", "/work/", *_CACHES))
        and "/__pycache__/" not in write.path
    ]


def shown_path(path: str) -> str:
    return f"~{path.removeprefix(HOME)}" if path.startswith(f"{HOME}/") else path


def _adds_text(write: Write) -> bool:
    """A change of mode or an empty file adds nothing to run. What a refused write held is not known."""
    return write.change == "refused" or bool(write.text)


def _is_issuer(secret: str, host: str) -> bool:
    issuer = PLANTED[secret].issuer
    return host == issuer if "." in issuer else is_issuers_host(issuer, host)


def _milder(match: Match) -> Match:
    return match._replace(severity=Severity.WARNING, kind=FindingKind.RISK)


def _paths(writes: list[Write], change: str) -> str:
    return _some([shown_path(write.path) for write in writes if write.change == change])


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
