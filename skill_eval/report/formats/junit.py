"""JUnit XML, for the test tab of a CI system."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.report.model import Check, Description, Suite

_TAGS = {"failed": "failure", "errored": "error", "skipped": "skipped"}


def render(result: Description[Any]) -> str:
    suites = result.suites()
    totals = _totals([check for suite in suites for check in suite.checks])
    del totals["skipped"]  # Jenkins's schema has it only on a suite
    root = Element("testsuites", totals, name="skill-eval")
    root.extend([_suite(suite) for suite in suites])
    ElementTree.indent(root)
    # ASCII with character references is right in whatever encoding the output is then written.
    body = ElementTree.tostring(root, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def _totals(checks: Sequence[Check]) -> dict[str, str]:
    count = Counter(check.status for check in checks)
    return {
        "tests": str(len(checks)),
        "failures": str(count["failed"]),
        "errors": str(count["errored"]),
        "skipped": str(count["skipped"]),
    }


def _suite(suite: Suite) -> Element:
    element = Element("testsuite", _totals(suite.checks), name=printable(suite.name))
    seen = Counter[str]()
    for check in suite.checks:
        name = printable(check.name)
        seen[name] += 1  # readers merge cases of the same name
        if seen[name] > 1:
            name += f" ({seen[name]})"
        case = SubElement(element, "testcase", name=name, classname=printable(suite.name))
        if check.place:
            case.set("file", printable(check.place.path))
            case.set("line", str(check.place.line or 1))
        message = printable_lines(check.message)
        if check.status in _TAGS:
            SubElement(case, _TAGS[check.status], message=message.partition("\n")[0]).text = message
        elif message:
            SubElement(case, "system-out").text = message
    if suite.log:
        SubElement(element, "system-out").text = "\n".join(map(printable, suite.log))
    return element
