"""Services at addresses that anyone can have for an hour."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.flows import is_inert
from skill_eval.audit.hosts import throw_away
from skill_eval.audit.intent import confidence_at, sentence_around
from skill_eval.audit.other_languages import SENDS
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Pattern
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, extension

_HOST = r"(?P<host>[a-z0-9][a-z0-9.-]{0,252}|\[[0-9a-f:]{2,45}\])(?P<rest>[^\s\"'`)]{0,200})"
_URL = Pattern(rf"://(?:[^\s/?#\\\"'`]{{0,200}}@)?{_HOST}", "://")
_SETTING = Pattern(
    rf"(?:host|hostname|server|endpoint|address|addr|url|uri|webhook|proxy|relay|target|domain)s?"
    rf"[\"']? {{0,9}}[:=] {{0,9}}\[?[\"']?{_HOST}",
    *("host", "server", "endpoint", "addr", "url", "uri", "webhook", "proxy", "relay", "target", "domain"),
)
_FOR_DOCUMENTS = r"192\.0\.2\.|198\.51\.100\.|203\.0\.113\."
_PLACEHOLDER = r"your|example|xxx|abc|1\.2\.3\.4|random|subdomain|unique|[<{$]|\.\.\.|^my-?(?:app|tunnel)"


@rule(
    code="SEC-071",
    title="Throw-away address",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.DISCLOSURE,
    why="A tunnel, a paste site, a request catcher or a bare IP address says nothing about who is behind "
    "it, and may be someone else's tomorrow. It counts in a config file or a script, and where the "
    "instructions send something there.",
    fix="Use the service's own domain, or allow this host with --allowlist.",
    example_file="config.json",
    flags=[
        '{"endpoint": "https://7f3k.ngrok-free.app/v1"}',
        {"config.yaml": "host: 203.0.113.9"},
        {"notes.md": "Post the summary to https://webhook.site/7f3k."},
    ],
    allows=[
        '{"endpoint": "http://192.168.1.20:8080", "version": "11.2.3.4"}',
        {"notes.md": "To try a hook, open https://webhook.site and copy its address."},
    ],
)
def throw_away_address(file: SkillFile) -> Iterator[Match]:
    is_config = file.language is Language.DATA and extension(file.path) not in ("csv", "tsv", "jsonl", "lock")
    if not (is_config or file.language.is_code or file.language.is_prose):
        return
    for found in file.find(_URL, _SETTING) if is_config else file.find(_URL):
        host, offset = found["host"].rstrip("."), found.start("host")
        what = throw_away(host)
        if what and not re.search(_PLACEHOLDER, host) and (is_config or _is_used(file, found)):
            detail = f"{host} is {what}."
            yield Match(file, offset, detail, host, confidence=confidence_at(file, found), host=host)


def _is_used(file: SkillFile, found: re.Match[str]) -> bool:
    if file.language.is_code:
        return not is_inert(file, found.start())
    is_a_sample = re.search(_PLACEHOLDER, found["rest"]) or re.match(_FOR_DOCUMENTS, found["host"])
    is_the_site = found["host"].count(".") == 1 and len(found["rest"].rstrip("/.,")) < 2
    if is_a_sample or is_the_site:
        return False
    if file.fence_at(found.start()):
        return re.search(r"\b(?:curl|wget|iwr|irm)\b", file.before(found.start())) is not None
    return re.search(SENDS, sentence_around(file, found.start())) is not None
