"""Telling a failure that a retry may cure from one that will fail every trial."""

from __future__ import annotations

import re

from skill_eval.agents.protocol import Fault

_STATUS = re.compile(r"\b(?:status|code|error|http)(?: ?code)?\W{1,6}([45]\d\d)\b", re.I)
_SPENT = re.compile(
    r"usage.limit|hit your .{0,30}limit|(?:hour|weekly|session|spend(?:ing)?) limit|out of (?:extra usage|credits)"
    r"|credit balance|insufficient.(?:quota|credits|balance)|billing_error|quota exceeded\. check your plan"
    r"|daily quota|exhausted your capacity|TerminalQuotaError|per ?day",
    re.I,
)
_NO_LOGIN = re.compile(
    r"(?:invalid|incorrect|missing|no)[ _](?:x-)?api[ _-]?key|api[ _]key (?:not valid|is missing|expired)"
    r"|not logged in|authentication[ _]?(?:error|failed)|unauthorized|please run /login|no_credential"
    r"|(?:log|sign) in again|missing environment variable",
    re.I,
)
_BAD_SETUP = re.compile(
    r"model.?not.?found|unknown (?:option|argument|feature)|unexpected argument"
    r"|model .{0,80}(?:not exist|not found|not supported)",
    re.I,
)


def classify(message: str, status: int | None = None) -> Fault:
    """`message` is the agent's or its API's, never the model's answer. `status` is the HTTP status."""
    if status is None and (match := _STATUS.search(message)):
        status = int(match[1])
    if status == 402 or _SPENT.search(message):
        return Fault.USAGE_LIMIT
    if status is not None and (status == 429 or status >= 500):
        return Fault.TRANSIENT
    if status in (401, 403) or _NO_LOGIN.search(message):
        return Fault.AUTH
    if status == 404 or _BAD_SETUP.search(message):
        return Fault.SETUP
    return Fault.TRANSIENT
