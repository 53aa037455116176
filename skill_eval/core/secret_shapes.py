"""What secrets look like, for the rule that reports them and for every output that must hide them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from skill_eval.core.patterns import Pattern, Phrase, Words, lower, words_of


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    issued: bool  # it has an issuer's own shape, rather than a telling name beside it


def _issued(regex: str, *starts: str) -> Pattern:
    return Pattern(
        rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))(?P<secret>{regex})", *starts, exact_case=True
    )


# Between the lines of a key that is indented, escaped, commented out or joined from several strings.
_LINE_BREAK = r"(?:[\s\"'#,]|\\[nr]|(?<=[\"' ])\+|(?<=\s)//(?= )){0,60}"
_ISSUED = {
    "AWS access key": _issued(
        r"(?:(?:AKIA|ASIA)[A-Z0-9]{16}|akia[a-z0-9]{16})(?![A-Za-z0-9])", "akia", "asia"
    ),
    "GitHub token": _issued(
        r"gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{22,255}",
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    ),
    "GitLab token": _issued(r"glpat-[\w-]{20,100}", "glpat-"),
    "Anthropic key": _issued(r"sk-ant-[\w-]{20,300}", "sk-ant-"),
    "OpenAI key": _issued(r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,300}|[A-Za-z0-9]{20,100})", "sk-"),
    "Stripe key": _issued(r"[sr]k_live_[A-Za-z0-9]{16,200}", "sk_live_", "rk_live_"),
    "Google API key": _issued(r"(?:AI|ai)za[\w-]{35}", "aiza"),
    "Hugging Face token": _issued(r"hf_[A-Za-z0-9]{30,60}", "hf_"),
    "npm token": _issued(r"npm_[A-Za-z0-9]{36}", "npm_"),
    "Slack token": _issued(r"xox[abeprs]-[A-Za-z0-9-]{10,200}", "xox"),
    "Slack webhook": Pattern(
        r"hooks\.slack\.com/services/(?P<secret>t\w{1,20}/b\w{1,20}/\w{1,60})", "hooks.slack"
    ),
    "private key": Pattern(
        rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_LINE_BREAK}"
        rf"(?:[\w-]{{1,20}}: .{{0,99}}\s{{1,40}}){{0,3}}"
        rf"(?P<secret>(?:[A-Za-z0-9+/=]{{16,}}{_LINE_BREAK})+(?:[A-Za-z0-9+/=]{{1,15}}(?={_LINE_BREAK}-))?)",
        "-----begin ",
        exact_case=True,
        needs="private",
    ),
}
_NAMED = {
    "password in a URL": Pattern(
        r"://[^\s:/@'\"]{0,100}:(?!\d{1,5}/)(?P<secret>[^\s'\"]{3,200})@(?!sha256:)[\w.\[-]", "://"
    ),
    "password in a command": Pattern(
        r"(?<=\s)(?:-u|--user) [\"']?[\w.@-]{1,60}:(?P<secret>[^\s'\"]{8,200})",
        "-u ",
        "--user ",
        needs="curl",
    ),
    "password after an option": Phrase(
        "mysql mysqldump mysqladmin mariadb sshpass",
        r"(?:[^\n|;&]{0,200}? )??(?:(?<=sshpass) -p ?"
        r"|(?<!sshpass) ?(?<= )-p)[\"']?(?P<secret>[^\s'\"`]{6,200})",
    ),
    "password of a sign-in": Phrase(
        "login",
        r" (?:[^\n|;&]{0,100}? )??(?:-u|--username) [^\n|;&]{1,100}? -p [\"']?(?P<secret>[^\s'\"`]{6,200})",
    ),
    "password for Redis": Phrase(
        "redis", r"-cli (?:[^\n|;&]{0,200}? )??-a [\"']?(?P<secret>[^\s'\"`]{6,200})"
    ),
    "password for sudo": Phrase(
        "echo", r" [\"']?(?P<secret>[^\s'\"`]{6,200})[\"']? ?\| ?sudo (?:-\w )?-k?s\b", needs="sudo"
    ),
    "key in a header": Pattern(
        r"x-(?:api-key|auth-token): ?(?P<secret>(?=[a-z_-]{0,20}\d)[\w+/=-]{8,200})",
        "x-api-key",
        "x-auth-token",
    ),
    "password in a call": Pattern(
        r"(?:auth ?= ?\(|(?:basic|digest)auth\("
        r"|login\()[^\n,()]{1,80}, ?[\"'](?P<secret>[^\s'\"]{6,200})[\"']",
        *("auth=", "auth =", "basicauth(", "digestauth(", "login("),
    ),
    "bearer token": Pattern(r"bearer[ \t]{1,4}(?P<secret>[\w.~+/=-]{20,})", "bearer", needs="bearer"),
    "basic credential": Pattern(r"basic (?P<secret>[a-z0-9+/]{16,}={0,2})", "basic ", needs="authorization"),
}
_ASSIGNED = Pattern(
    r"(?P<name>key|token|secret|passw(?:or)?d|(?<=_)pass|pwd|credentials?)"
    r"(?:_(?:base|prod|production|live|dev|staging|value|\d{1,2}))?"
    r"(?:\\?[\"']?\]?[ \t]{0,20}(?:: ?(?:str|string) ?=|:=|:-|=>|[:=])[ \t]{0,20}|(?P<default>[\"'], ?)"
    r"|(?P<flag> (?![a-z]{8,20}\b)))"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\s\"'`\\]{8,2000})\\?(?P=quote)|"
    r"(?(default)(?!))(?P<bare>[\w+/=.~!@#%^*-]{8,})(?P<call>[(\[])?)",
    *("key", "token", "secret", "pass", "pwd", "credential"),
)
_KEY_PREFIXES = ("api", "access", "secret", "private", "auth", "app", "signing", "master", "account")
_REFERENCE = r"\$[({]|\$[A-Z_][A-Z0-9_]*$|\$env:|<[^>]*>$|\{[^}]*\}"
_NAME_OR_PATH = r"[A-Za-z_]+(?:[./-][A-Za-z_]+)*|[~.]?/[a-z]{3,}/.*"
_SHORTEST_KNOWN = 6


class _Known:
    """Values that are secrets wherever they stand. The time to find them does not grow with their number."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = {lower(value) for value in values if len(value) >= _SHORTEST_KNOWN}
        self._lengths: dict[str, set[int]] = {}
        for value in self.values:
            self._lengths.setdefault(value[:_SHORTEST_KNOWN], set()).add(len(value))

    def find(self, lowered: str) -> Iterator[Secret]:
        for start in range(len(lowered)):
            for length in self._lengths.get(lowered[start : start + _SHORTEST_KNOWN], ()):
                if lowered[start : start + length] in self.values:
                    yield Secret("known", start, min(start + length, len(lowered)), issued=False)


_KNOWN: ContextVar[_Known | None] = ContextVar("known secrets", default=None)


@contextmanager
def also_masking(values: Iterable[str], paths: Iterable[str] = ()) -> Iterator[None]:
    """Within it `mask_secrets` hides these values too, even where nothing beside them shows what they are.

    A value that is part of one of the `paths` is left alone, since reports and snapshots go by those.
    """
    known = _Known(values)
    for path in map(lower, paths) if known.values else ():
        known.values -= {path[found.start : found.end] for found in known.find(path)}
    token = _KNOWN.set(known if known.values else None)
    try:
        yield
    finally:
        _KNOWN.reset(token)


def find_secrets(text: str, lowered: str, words: Words) -> Iterator[Secret]:
    """Everything shaped like a secret, placeholders included."""
    for shapes in (_ISSUED, _NAMED):
        for kind, pattern in shapes.items():
            for match in pattern.finditer(text, lowered, pattern.starts_among(words)):
                yield Secret(kind, *match.span("secret"), issued=shapes is _ISSUED)
    for match in _ASSIGNED.finditer(text, lowered, _ASSIGNED.starts_among(words)):
        group = "quoted" if match["quote"] else "bare"
        value, name = text[slice(*match.span(group))], match["name"]
        if group == "bare" and (match["call"] or re.fullmatch(_NAME_OR_PATH, value)):
            continue
        before = lowered[max(0, match.start() - 60) : match.start()]
        if (match["flag"] and not re.search(r"--[a-z-]*$", before)) or (
            match["default"] and not re.search(r"(?:env|environ\.get)\(.\w*$", before)
        ):
            continue
        if name == "key" and before.rstrip("_-").endswith(_KEY_PREFIXES):
            name = "API key"
        kind = "password" if name.startswith("p") else name
        # `$PWD:/work` mounts a folder.
        if name == "pwd" and before.endswith(("$", "${")):
            continue
        if len(value) >= {"password": 8, "secret": 16, "key": 40}.get(kind, 20):
            yield Secret(kind, *match.span(group), issued=False)


def mask_secrets(text: str, start: int = 0) -> str:
    """The text from `start` on. Only an issued key's first characters, which name its issuer, are kept."""
    known = _KNOWN.get()
    if len(text) < 12 and not known:
        return text[start:]
    pieces, position = [], start
    lowered = lower(text)
    secrets = [*find_secrets(text, lowered, words_of(lowered)), *(known.find(lowered) if known else ())]
    for secret in sorted(secrets, key=lambda secret: (secret.start, not secret.issued, -secret.end)):
        value = text[secret.start : secret.end]
        if secret.end <= position or value.endswith("****") or re.match(_REFERENCE, value):
            continue
        kept = 4 if secret.issued and secret.kind != "private key" else 0
        pieces += [text[position : secret.start + kept], "****"]
        position = secret.end
    return "".join([*pieces, text[position:]])
