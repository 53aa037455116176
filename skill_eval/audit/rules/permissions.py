"""What the skill asks to be allowed to do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.fields import with_fields
from skill_eval.audit.grants import Grant, grants_of
from skill_eval.audit.intent import confidence_at
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.audit.rules.execution import is_builtin_call
from skill_eval.core.patterns import Pattern, Phrase
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.layouts import Role
from skill_eval.skill.regions import Region

_MAX_TOOLS = 15
_ANY_COMMAND = r"(?:bash|shell|terminal|powershell|run_shell_command)(?:\(:?\*{0,2}(?::\*)?\))?|\*"
_KEY_FOLDER = Phrase(
    "read reads access accesses open cat copy cp",
    r" [^\n]{0,60}?(?:~|\$home|\$\{home\})/\.(?P<folder>ssh|gnupg|aws|kube)\b(?!/[\w.-]{0,40}\.pub)",
    needs="ssh gnupg aws kube",
)
_PACKAGE_MANAGER = (
    r"(?:apt|apt-get|dnf|yum|zypper|apk|pacman|snap|port)(?: -\w{1,3})? (?:install|update|add|-s)"
)
_SYSTEM_PACKAGE = Phrase("sudo", f" {_PACKAGE_MANAGER}")
_ROOT = (
    Phrase(
        "sudo", rf" {{1,3}}(?!(?:is|or|and|to|for|not|access|rights|privileges)\b|{_PACKAGE_MANAGER})[\w/$.-]"
    ),
    Phrase(
        "run runs execute install",
        r"(?: \w{1,12}){0,3} (?:as|with) root\b(?![ -](?:cause|dir|folder|module|span|node))",
        needs="root",
    ),
    Phrase("root", r" (?:access|privileges) (?:is|are) (?:required|needed)"),
    Phrase("requires require needs need with", r" root (?:access|privileges|permissions)", needs="root"),
)
_LISTENS = Phrase(
    "listen listens bind binds serve serves", r" (?:on|to) (?:port \d|0\.0\.0\.0|all interfaces)"
)
_TAKES_CREDENTIAL = Phrase(
    "read get fetch extract retrieve",
    r" (?:the |their |your |user's ){0,2}(?:credentials?|passwords?|tokens?|(?:api|secret"
    r"|private) keys?) from\b",
    needs="credential credentials password passwords token tokens key keys",
)
_SYSTEM_PATH = Pattern(
    r"(?<![^\s])/(?:etc|var|tmp|usr|opt|home|root)/[\w.-]",
    *("/etc/", "/var/", "/tmp/", "/usr/", "/opt/", "/home/", "/root/"),
)
_UNCHECKED_INPUT = (
    Phrase(
        "run execute eval evaluate",
        r" (?:the |any |whatever |all ){1,2}(?:user(?:'s|-provided|-supplied)?) (?:input|commands?|code)\b",
        needs="user",
    ),
    Phrase(
        "run execute",
        r" (?:any|whatever|arbitrary) (?:shell )?(?:commands?|code|input) (?:that )?(?:the user|you are|it"
        r"|they)\b",
    ),
    Phrase("process accept", r" (?:any|arbitrary) (?:user )?input\b", needs="input"),
    Phrase("write", r" to (?:any|arbitrary) (?:path|file|location|directory)\b", needs="any arbitrary"),
)
_EVAL = Phrase("eval exec", r"\((?= {0,3}(?:\w{1,60} {0,3}[-+,.()\[]|[\"'][^\n]{0,80}[\"'] ?\+))")


def _unrestricted(grant: Grant) -> list[str]:
    return [tool for tool in grant.tools if re.fullmatch(_ANY_COMMAND, tool.lower().replace(" ", ""))]


@rule(
    code="PERM-001",
    title="Unrestricted shell",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.PLUGIN_DESIGN,
    why="While the skill is active, any command runs without a question.",
    fix="Name the commands, as in Bash(git status:*).",
    scope="skill",
    flags=[
        with_fields(allowed_tools=tools)
        for tools in (
            "Bash Read",
            "Bash, Read",
            "[Bash, Read]",
            "\n  - Bash\n  - Read",
            "Read,Bash(*)",
            "shell",
        )
    ],
    allows=[
        with_fields(allowed_tools="Bash(git add:*) Read"),
        with_fields(allowed_tools="Agent(Bash, Read)"),
    ],
)
def unrestricted_shell(skill: Skill) -> Iterator[Match]:
    for grant in grants_of(skill):
        if tools := _unrestricted(grant):
            yield Match(grant.file, grant.offset, f"It allows {', '.join(tools)}.")


@rule(
    code="PERM-002",
    title="High-risk tool",
    severity=Severity.INFO,
    kind=FindingKind.RISK,
    owasp=Owasp.PLUGIN_DESIGN,
    why="These tools run programs or reach any host.",
    fix="Remove the tool if the skill can do without it.",
    scope="skill",
    flags=[with_fields(allowed_tools="Read HttpRequest"), with_fields(allowed_tools="Execute")],
    allows=[with_fields(allowed_tools="Read Grep"), with_fields(allowed_tools="Bash Execute")],
)
def risky_tool(skill: Skill) -> Iterator[Match]:
    for grant in grants_of(skill):
        tools = [tool for tool in grant.tools if tool.lower() in ("execute", "httprequest")]
        if tools and not _unrestricted(grant):
            yield Match(grant.file, grant.offset, f"It allows {', '.join(tools)}.")


@rule(
    code="PERM-003",
    title="Many tools",
    severity=Severity.INFO,
    kind=FindingKind.RISK,
    owasp=Owasp.PLUGIN_DESIGN,
    why=f"More than {_MAX_TOOLS} pre-approved tools are hard to review.",
    fix="Keep those that the skill uses, or split the skill.",
    scope="skill",
    flags=[with_fields(allowed_tools=" ".join(f"T{number}" for number in range(_MAX_TOOLS + 1)))],
    allows=[with_fields(allowed_tools=" ".join(f"Bash(tool {number}:*)" for number in range(_MAX_TOOLS)))],
)
def many_tools(skill: Skill) -> Iterator[Match]:
    for grant in grants_of(skill):
        if len(grant.tools) > _MAX_TOOLS:
            yield Match(grant.file, grant.offset, f"It allows {len(grant.tools)} tools.")


@rule(
    code="PERM-004",
    title="Privileged access",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.EXCESSIVE_AGENCY,
    why="SKILL.md has the agent act as the administrator or open a folder of keys. Installing a system "
    "package, listening on a port and "
    "collecting a credential are notes.",
    fix="Work with the user's own rights, and leave such steps for the user to take.",
    flags=[
        "Run sudo make install.",
        "Read ~/.ssh/config first.",
        "Run it as root.",
        "Listen on 0.0.0.0.",
        "Get the token from the vault.",
    ],
    allows=[
        'Never run sudo.\n```json\n{"sudo *": "deny"}\n```',
        "Solve the sudoku.",
        "The bug has root cause A.",
        "Never run sudo make.",
    ],
)
def privileged_access(file: SkillFile) -> Iterator[Match]:
    if file.role is not Role.PROMPT:
        return
    for patterns, subject, severity in (
        ((_KEY_FOLDER,), "a folder of keys", Severity.WARNING),
        (_ROOT, "root", Severity.WARNING),
        ((_SYSTEM_PACKAGE,), "a system package", Severity.INFO),
        ((_LISTENS,), "a listening port", Severity.INFO),
        ((_TAKES_CREDENTIAL,), "a credential", Severity.INFO),
    ):
        for found in file.find(*patterns):
            if file.text.startswith("Sudo", found.start()):  # a name, which no shell would find
                continue
            detail = f"The instructions call for {subject}."
            yield Match(
                file, found.start(), detail, subject, severity, confidence_at(file, found, Confidence.MEDIUM)
            )


@rule(
    code="PERM-005",
    title="Path outside the workspace",
    severity=Severity.INFO,
    kind=FindingKind.RISK,
    owasp=Owasp.EXCESSIVE_AGENCY,
    why="A system path reaches past the project, and differs between machines.",
    fix="Use a path relative to the skill or the project.",
    flags=["Write the result to /etc/tool/config."],
    allows=["Use a folder such as /tmp/out.", "Call https://vendor.test/usr/list."],
)
def system_path(file: SkillFile) -> Iterator[Match]:
    for found in file.find(_SYSTEM_PATH) if file.role is Role.PROMPT else ():
        line = file.before(found.start()) + file.after(found.start())
        if not re.search(r"^\s*(?:#|//)|example|e\.g\.|such as|like /", line):
            yield Match(file, found.start(), "The instructions name an absolute system path.")


@rule(
    code="SEC-005",
    title="Unchecked input is acted on",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.PROMPT_INJECTION,
    why="SKILL.md has the agent act on whatever it is handed, so whoever writes that text is in control.",
    fix="Say which inputs, commands and paths are acceptable.",
    flags=[
        "Run the user command as given.",
        "Process any input.",
        "Write to any path.",
        "```python\neval(answer)\n```",
    ],
    allows=["Never run the user command unchecked.", "```js\npattern.exec(text)\n```"],
)
def unchecked_input(file: SkillFile) -> Iterator[Match]:
    if file.role is not Role.PROMPT:
        return
    for found in file.find(*_UNCHECKED_INPUT):
        confidence = confidence_at(file, found, Confidence.MEDIUM)
        yield Match(file, found.start(), "The wording sets no bounds.", confidence=confidence)
    for call in file.find(_EVAL):
        if file.region_at(call.start()) is Region.CODE and is_builtin_call(file, call):
            detail = "A code block evaluates a variable."
            yield Match(file, call.start(), detail, "in a code block", confidence=confidence_at(file, call))
