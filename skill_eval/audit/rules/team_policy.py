"""The rules under which a breach of the config's limits is reported. `audit.breaches` raises them."""

from __future__ import annotations

from skill_eval.audit.rule import Example, Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity

_ONE_HOST = "capabilities: {hosts: {allow: [api.vendor.test]}}"


def _under(policy: str, script: str) -> Example:
    return {".skilleval.yaml": f"audit:\n  {policy}\n", "scripts/run.sh": script}


@rule(
    code="POL-001",
    title="Not allowed by the policy",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.EXCESSIVE_AGENCY,
    why="The config's `capabilities` deny this, or have an allow list that does not hold it.",
    fix="Do without it, or ask the policy's owner to allow it.",
    scope="engine",
    flags=[_under(_ONE_HOST, "curl https://other.test")],
    allows=[_under(_ONE_HOST, "curl https://api.vendor.test")],
)
def not_allowed() -> tuple[Match, ...]:
    return ()


@rule(
    code="POL-002",
    title="Cannot be held to the policy",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.EXCESSIVE_AGENCY,
    why="An allow list holds only if everything is known. A host or a program that is chosen at run time, "
    "and code that could not be analysed, could be anything.",
    fix="Write the host or the program out, or review the code and suppress this with a reason.",
    scope="engine",
    flags=[_under(_ONE_HOST, 'curl "$1"')],
    allows=[_under(_ONE_HOST, 'curl "https://api.vendor.test/$1"')],
)
def not_told() -> tuple[Match, ...]:
    return ()


@rule(
    code="POL-003",
    title="Not pinned",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="With `require_pinned`, each package, image and MCP server needs an exact version or a hash.",
    fix="Name an exact version.",
    scope="engine",
    flags=[_under("require_pinned: true", "npx some-tool@1")],
    allows=[_under("require_pinned: true", "npx some-tool@1.2.3")],
)
def not_pinned() -> tuple[Match, ...]:
    return ()
