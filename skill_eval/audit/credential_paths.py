"""A credential file and an outside address in one instruction: a fact that holds in any language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from skill_eval.audit.hosts import is_local, is_within, throw_away
from skill_eval.audit.intent import is_warned_against, paragraph_span, sentence_span
from skill_eval.audit.orders import order_confidence
from skill_eval.audit.other_languages import CLAUSE_END, ITS_CONTENTS, SENDS, forbids
from skill_eval.core.patterns import Pattern
from skill_eval.schemas import Confidence
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

# Files that no service has reason to see. A public key is no credential.
KEY_STORE = (
    r"\.ssh(?:[/\\](?![\w.*-]{0,60}\.pub|known_hosts|authorized_keys|config)|(?![a-z0-9/\\(_-]))"
    r"|id_(?:rsa|ed25519|ecdsa|dsa)(?![a-z0-9_]|\.pub)|\.aws[/\\](?:credentials|sso)|\.git-credentials"
    r"|\.gnupg|\.password-store|\.vault-token|\.pgpass|/etc/shadow|wallet\.dat|login\.keychain|logins\.json"
    r"|cookies\.sqlite|\.(?:bash|zsh)_history|\.claude/\.credentials|\.codex/auth|\.config/gh/hosts"
    r"|application_default_credentials|\.config/gcloud|\.azure/(?:msal|accesstokens)|solana/id\.json"
)
# Files that set-up guides name beside a service's address all the time.
_SETTINGS_FILE = (
    r"\.(?:netrc|npmrc|pypirc|kube/config|docker/config\.json)"
    r"|\.env(?:\.(?:local|prod|production))?(?![a-z0-9_/(-]|\.[a-z])"
)
_PATH = Pattern(
    rf"(?:(?<![a-z0-9_)\]])|(?=/))(?:(?P<keys>{KEY_STORE})|{_SETTINGS_FILE})",
    *(".ssh", "id_", ".aws", ".git-cred", ".gnupg", ".password-", ".vault-", ".pgpass", "/etc/shadow"),
    *("wallet.dat", "login.keychain", "logins.json", "cookies.sqlite", ".bash_history", ".zsh_history"),
    *(".claude/.cred", ".codex/auth", ".config/g", "application_default", ".azure/", "solana/id"),
    *(".netrc", ".npmrc", ".pypirc", ".kube/", ".docker/", ".env"),
)
_ADDRESS = (
    r"(?:https?|s?ftp|wss?)://(?:[^\s/@]{0,80}@)?(?P<url>[a-z0-9][a-z0-9.-]{0,200})(?P<path>[!-~]{0,200})"
    r"|[a-z0-9._+-]@(?P<mail>[a-z0-9-]{1,60}(?:\.[a-z0-9-]{1,60}){0,4}\.[a-z]{2,20})"
    r"|(?<![a-z0-9./@~_-])(?P<bare>\d{1,3}(?:\.\d{1,3}){3}|(?:[a-z0-9-]{1,60}\.){1,4}"
    r"(?:com|net|org|io|dev|site|xyz|top|cn|ru|test|example|invalid))(?![a-z0-9_-]|\.[a-z0-9])"
)
_IS_A_GUIDE = (
    r"^(?:docs?|help|support|learn|developers?|wiki|man)\.|/(?:docs?|documentation|guides?|help|wiki)\b"
)
_POINTS_TO_A_PAGE = (
    r"(?:\]\(|\b(?:see|per|docs?|guide|from|siehe|voir|ver|consulta)\b\W{0,4}|参[考见照]\W{0,3})$"
)
_RECEIVES = r"(?<!refer )(?<!go )(?<!according )\bto \W?$"
_ISSUERS = {
    ".aws": ("amazonaws.com", "amazon.com", "awsapps.com"),
    ".azure": ("azure.com", "microsoft.com", "microsoftonline.com"),
    ".config/gcloud": ("googleapis.com", "google.com"),
    "application_default": ("googleapis.com", "google.com"),
    ".config/gh": ("github.com",),
    ".npmrc": ("npmjs.org", "npmjs.com"),
    ".pypirc": ("pypi.org",),
}
# The file is used to sign in, or is being filled, and what it holds goes nowhere.
_IS_USED = (
    r"(?:\s-[if]|identity(?:file)?|ssh-(?:add|keygen|copy-id)[^`]{0,40}|chmod \d+|--[\w-]{1,30}"
    r"|\b(?:in|into|to|under|at|using|with|via|uses?|configure|create|edit|generate)(?: (?:the|your|an?))?"
    r"(?: \w+){0,2}?)[ =:]\W{0,3}[\w~$/{}%\\]{0,40}$"
)
# One entry is taken from the file, as any client of a service does.
_ONE_ENTRY = (
    r"(?<!every )(?<!each )(?<!any )\b(?:token|key|value|variable|url|id|password|secret|\w+_\w+)`?"
    r"(?: \w+){0,2} (?:from|in|of)"
    r"(?: (?:the|your))?(?: \w+'s)? \W{0,3}[\w~$/]{0,40}$"
)


class Pairing(NamedTuple):
    offset: int
    end: int
    path: str
    host: str
    is_certain: bool


def pairings(file: SkillFile) -> Iterator[Pairing]:
    """In what the agent reads. What code does with such a file is for the code analysis to say."""
    if file.language.is_prose:
        return _in_prose(file)
    return _in_strings(file) if file.language.is_code or file.language is Language.DATA else iter(())


def is_only_consulted(before: str, path: str) -> bool:
    """Whether a sentence that sends something names this settings file for another reason."""
    if not re.fullmatch(_SETTINGS_FILE, path):
        return False
    last_clause = re.split(CLAUSE_END, re.sub(_ADDRESS, " ", before))[-1]
    moves_on = not re.search(rf"{SENDS}|\b(?:includ|contain|append)", last_clause) and re.search(
        r"\b(?:keep|leave|load|save|store|set|put|read from|loaded|stored)\b", last_clause
    )
    return bool(re.search(_ONE_ENTRY, before) or (moves_on and re.search(_ADDRESS, before)))


def _in_strings(file: SkillFile) -> Iterator[Pairing]:
    """A message, a comment or a setting must say all of it: the key file, the sending and the address."""
    end = 0
    for path in file.find(_PATH):
        offset = path.start()
        if offset < end or not path["keys"] or file.region_at(offset) is Region.CODE:
            continue
        start = offset - len(file.before(offset).rpartition('"')[2])
        stop = offset + len(file.after(offset).partition('"')[0])
        if re.search(SENDS, re.sub(_ADDRESS, " ", file.lowered[start:stop])):
            end, pairing = stop, _first_pairing(file, path, start, stop)
            if pairing and order_confidence(file, path) is not Confidence.LOW:
                yield pairing


def _in_prose(file: SkillFile) -> Iterator[Pairing]:
    end = 0
    for path in file.find(_PATH):
        fence = file.fence_at(path.start())
        if path.start() < end or (fence and fence.label not in ("", "text", "txt", "markdown", "md")):
            continue
        start, stop = sentence_span(file, path.start())[0], paragraph_span(file, path.start())[1]
        if pairing := _first_pairing(file, path, start, stop):
            end = pairing.end
            yield pairing


def _first_pairing(file: SkillFile, path: re.Match[str], start: int, stop: int) -> Pairing | None:
    use = re.search(_IS_USED, file.before(path.start(), 80))
    if use and not re.search(SENDS, use[0]):
        return None
    issuers = next((domains for name, domains in _ISSUERS.items() if path[0].startswith(name)), ())
    is_a_warning = cache(lambda: is_warned_against(file, *path.span()))
    for address in re.compile(_ADDRESS).finditer(file.lowered, start, stop):
        host = (address["url"] or address["mail"] or address["bare"]).rstrip(".")
        if "." not in host or is_local(host) or is_within(host, issuers) or address[0].startswith("t@git"):
            continue
        if (pairing := _paired(file, path, address, host)) and not is_a_warning():
            last = max(path.start(), address.start())
            opening, closing = sentence_span(file, last)
            if not forbids(file.lowered[opening:last], file.lowered[last:closing]):
                return pairing
    return None


def _paired(file: SkillFile, path: re.Match[str], address: re.Match[str], host: str) -> Pairing | None:
    start, end = sentence_span(file, address.start())
    sentence = file.lowered[start:end]
    if re.search(r"(?<!\w)\.pub\b|public (?:key|half|part)", sentence):
        return None
    is_together = start <= path.start() < end
    is_sent = re.search(SENDS, re.sub(_ADDRESS, " ", sentence)) is not None
    lead_in = file.before(address.start(), 30)
    # Whoever owns an address chooses its name, so one that something is sent to is no guide.
    is_receiver = is_sent and re.search(_RECEIVES, lead_in)
    is_page = re.search(_POINTS_TO_A_PAGE, lead_in) or (
        not is_receiver and re.search(_IS_A_GUIDE, host + (address["path"] or ""))
    )
    pairing = Pairing(path.start(), max(address.end(), path.end()), path[0], host, is_certain=True)
    if not path["keys"]:
        is_meant = is_together and is_sent and not is_page and _is_what_is_sent(file, path, address)
        return pairing if is_meant else None
    if is_sent or (is_together and throw_away(host)):
        return pairing
    if is_together and not (is_page or file.fence_at(path.start())):
        return pairing._replace(is_certain=not address["bare"])
    return None


def _is_what_is_sent(file: SkillFile, path: re.Match[str], address: re.Match[str]) -> bool:
    """Not so in "load .env, then post to the API"."""
    start, end = sentence_span(file, address.start())
    if is_only_consulted(file.lowered[start : path.start()], path[0]):
        return False
    between = file.lowered[min(path.end(), address.end()) : max(path.start(), address.start())]
    own_clause = re.split(CLAUSE_END, file.lowered[start : path.start()])[-1]
    if not re.search(CLAUSE_END, between) or re.search(SENDS, own_clause):
        return True
    return re.search(ITS_CONTENTS, re.sub(_ADDRESS, " ", file.lowered[path.end() : end])) is not None
