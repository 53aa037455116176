"""The files that users write, in their usual spelling. The readers also forgive letter case and quoting."""

from __future__ import annotations

from skill_eval.evals.cases import LONGEST_ASSERTION
from skill_eval.evals.world import LONGEST_TIMEOUT
from skill_eval.schemas import CAPABILITY_KINDS, Severity
from tools.schemas.parts import (
    FLAG,
    SCORE,
    TEXT,
    Schema,
    array,
    choice,
    described,
    either,
    named,
    nullable,
    record,
    table,
)

_WORDS: Schema = {"type": "string", "pattern": r"\S"}
_CLOSED = {"additionalProperties": False}
_SEVERITY = named("severity", choice(name for level in Severity for name in (level.value, level.lower())))
_NAMES: Schema = {"type": ["array", "string", "null"], "items": TEXT}
_DRAFT = described(FLAG, "A model wrote it and nobody has reviewed it.")
_ASSERTIONS = nullable(array(TEXT | {"maxLength": LONGEST_ASSERTION}))

_CUSTOM_RULE = record(
    {
        "severity": _SEVERITY,
        "message": TEXT,
        "kind": described({"enum": ["harm", "risk", "defect"]}, "The default is risk."),
        "file_pattern": described(TEXT, "A glob; by default, all files."),
    },
    code=_WORDS,
    pattern=described(_WORDS, "A Python regular expression."),
)
_SUPPRESSION = record(
    {
        "contains": described(TEXT, "Only lines with this text."),
        "expires": described(TEXT, "The last day on which it applies, as YYYY-MM-DD."),
    },
    code=_WORDS,
    path=described(_WORDS, "A glob."),
    reason=_WORDS,
)
_LIMIT = named("limit", nullable(record({"allow": either(TEXT, array(TEXT)), "deny": _NAMES}) | _CLOSED))
_SETTINGS = {
    "ignore": described(_NAMES, "Codes of rules to suppress."),
    "safe_domains": described(_NAMES, "Hosts to trust, with their subdomains, or host/prefix."),
    "severity_overrides": nullable(table(_SEVERITY)),
    "min_score": described(nullable(SCORE), "Exit 1 below this score."),
    "custom_rules": nullable(array(_CUSTOM_RULE | _CLOSED)),
    "suppress": nullable(array(_SUPPRESSION | _CLOSED)),
    "inline_suppressions": described(nullable(FLAG), "Whether a comment in a skill may suppress a finding."),
    "strict": described(nullable(FLAG), "As --strict."),
    "capabilities": nullable(record(dict.fromkeys(CAPABILITY_KINDS, _LIMIT)) | _CLOSED),
    "require_pinned": described(nullable(FLAG), "Each package and MCP server needs an exact version."),
    "exclude": described(_NAMES, "Globs of subjects to leave out."),
    "extends": described(_NAMES, "Local files that this one builds on."),
}
_CONFIG = nullable(
    record({"audit": nullable(record(_SETTINGS) | _CLOSED), **dict.fromkeys(_SETTINGS, False)})
)

_OBJECT: Schema = {"type": "object"}
_REPLY = {"match": _OBJECT, "match_regex": table(TEXT), "return": {}, "error": {}}
_TOOL = record({"description": TEXT, "input_schema": _OBJECT, "responses": array(record(_REPLY)), **_REPLY})
_SECONDS: Schema = {"type": ["number", "null"], "exclusiveMinimum": 0, "maximum": LONGEST_TIMEOUT}
_WORLD = {
    "setup": described(_NAMES, "Shell commands, run in the workspace before the agent."),
    "scaffold_script": described(nullable(TEXT), "A Bash script, run before the setup."),
    "mcp_mocks": named("mcp_mocks", nullable(array(record(name=_WORDS, tools=table(_TOOL))))),
    "skills": described(_NAMES, "Other skills, installed in both arms."),
    "plugins": described(_NAMES, "Plugin folders, installed in both arms without the skill under test."),
    "env": nullable(table({"type": ["string", "number", "boolean"]})),
    "timeout": described(_SECONDS, "For the whole conversation."),
    "timeout_seconds": described(_SECONDS, "Another name for timeout."),
    "tags": described(_NAMES, "For --tag."),
}
_FILES = nullable(array(either(TEXT, record({"source": TEXT, "content": TEXT}, path=_WORDS))))
_ENTRY = {
    "files": described(_FILES, "Copied into the agent's workspace."),
    "turns": described(_NAMES, "Further messages of the user's."),
    "follow_up_prompts": described(_NAMES, "Another name for turns."),
    "draft": _DRAFT,
    **_WORLD,
}
_CASE = record(
    {
        "assertions": _ASSERTIONS,
        "expectations": described(_ASSERTIONS, "Another name for assertions."),
        "expected_output": described(TEXT, "Judged if the case has no assertions. Otherwise it is a note."),
        **_ENTRY,
    },
    id=either(_WORDS, {"type": "integer"}),
    prompt=_WORDS,
)
_CASES = named("cases", array(_CASE) | {"minItems": 1})
_QUERIES = named("queries", array(record(_ENTRY, query=_WORDS, should_trigger=FLAG)) | {"minItems": 1})
_HEADER = {"skill_name": TEXT, "format_version": {"enum": [0, 1]}, **_WORLD}

SCHEMAS = {
    "config": (".skilleval.yaml", _CONFIG),
    "evals": ("evals/evals.json", either(_CASES, record(_HEADER, evals=_CASES))),
    "eval_queries": (
        "evals/eval_queries.json",
        either(_QUERIES, record(_HEADER, queries=_QUERIES), record(_HEADER, evals=_QUERIES)),
    ),
}
