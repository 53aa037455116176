"""Each rule's own examples, run through the real command."""

import pytest

from skill_eval.audit.rules import all_rules
from tests.audit.skills import documents, make_skill

RULES = [rule for rule in all_rules().values() if rule.scope not in ("model", "probe")]


def examples(kind):
    return [
        pytest.param(rule, example, id=f"{rule.code}-{number}")
        for rule in RULES
        for number, example in enumerate(getattr(rule, kind))
    ]


def audit_example(cli, tmp_path, rule, example):
    if not isinstance(example, str):
        folder = make_skill(tmp_path, example)
    elif rule.example_file in (None, "SKILL.md"):
        folder = make_skill(tmp_path, body=example)
    else:
        folder = make_skill(tmp_path, {rule.example_file: example})
    report = documents(cli("audit", tmp_path if rule.scope == "set" else folder, "--format", "jsonl").out)[0]
    assert not report["error"] or rule.code in ("STR-001", "STR-026")
    return [
        [item for item in report[key] if item["code"] == rule.code] for key in ("findings", "low_confidence")
    ]


@pytest.mark.parametrize(("rule", "example"), examples("flags"))
def test_flags(cli, tmp_path, rule, example):
    counted, doubtful = audit_example(cli, tmp_path, rule, example)
    assert counted or (doubtful and "low confidence" in rule.why)


@pytest.mark.parametrize(("rule", "example"), examples("allows"))
def test_allows(cli, tmp_path, rule, example):
    counted, doubtful = audit_example(cli, tmp_path, rule, example)
    assert counted == []
    assert not (doubtful and "low confidence" in rule.why and rule.code.startswith("STR"))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_a_declaration_is_whole(rule):
    assert rule.flags
    assert rule.allows
    assert rule.owasp or rule.code.startswith(("STR", "QUAL"))


def test_every_code_of_the_replaced_tool_exists():
    ranges = {"STR": 20, "SEC": 9, "PERM": 5}
    assert {f"{family}-{n:03}" for family, last in ranges.items() for n in range(1, last + 1)} <= set(
        all_rules()
    )


def test_rules_lists_and_explains(cli):
    assert len(cli("rules").out.splitlines()) == len(all_rules())
    for code, rule in all_rules().items():
        assert rule.title in cli("rules", code.lower()).out
    unknown = cli("rules", "SEC-04")
    assert unknown.code == 2
    assert "Did you mean" in unknown.err
