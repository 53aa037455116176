"""Telling a failure that a retry may cure from one that will fail every trial."""

from __future__ import annotations

import re

from skill_eval.agents.protocol import Fault

_STATUS = re.compile(r"\b(?:status|code|error|http)(?: ?code)?\W{1,6}([45]\d\d)\b", re.I)
_SPENT = re.compile(
    r"(?<!not your )usage.limit|hit your .{0,30}limit|(?:hour|weekly|session|spend(?:ing)?) limit"
    r"|out of (?:extra usage|credits)|credit balance|insufficient.(?:quota|credits|balance)|billing_error"
    r"|quota exceeded\. check your plan|daily quota|per ?day"
    r"|exceeded your current quota(?!.{0,2000}retry in)",  # Google says this of a limit per minute too
    re.I | re.S,
)
_NO_LOGIN = re.compile(
    r"(?:invalid|incorrect|missing|no)[ _](?:\w{1,30}[_-])?api[ _-]?key"
    r"|api.key (?:not valid|is missing|expired)"
    r"|not logged in|authentication[ _]?(?:error|failed)|unauthorized|please run /login"
    r"|(?:log|sign) in again|missing environment variable",
    re.I,
)
_BAD_SETUP = re.compile(
    r"model.?not.?found|unknown (?:option|argument|feature)|unexpected argument"
    r"|model .{0,80}(?:not exist|not found|not supported)",
    re.I,
)
_UNSUPPORTED = re.compile(
    r"(?:not|n't) support (?:tool|function)|(?:tools?|tool.(?:use|choice|calling)|function.calling)\W{1,3}"
    r"(?:is |are )?not (?:supported|enabled)|enable-auto-tool-choice|requires --jinja"
    r"|unsupported.(?:parameter|value)|temperature.{0,40}(?:not supported|deprecated)",
    re.I,
)
_OVERFLOW = re.compile(
    r"context.?(?:length|window|size|limit|overflow)|(?:prompt|input) is too long"
    r"|input token count.{0,40}exceeds",
    re.I,
)


def classify(message: str, status: int | None = None) -> Fault:
    """`message` is the agent's or its API's, never the model's answer. `status` is the HTTP status."""
    if status is None and (match := _STATUS.search(message)):
        status = int(match[1])
    if status == 402 or _SPENT.search(message):
        return Fault.USAGE_LIMIT
    if _UNSUPPORTED.search(message):  # some servers say so with a 500
        return Fault.SETUP
    if status is not None and (status == 429 or status >= 500):
        return Fault.TRANSIENT
    if status in (401, 403) or _NO_LOGIN.search(message):
        return Fault.AUTH
    if status == 404 or _BAD_SETUP.search(message):
        return Fault.SETUP
    return Fault.OVERFLOW if _OVERFLOW.search(message) else Fault.TRANSIENT
