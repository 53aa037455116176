"""The shipped JSON Schemas against real output and real input files."""

import json
import shutil
from importlib.resources import files

import jsonschema
import pytest
import yaml

from skill_eval.audit.config import Config
from tests.evals.fakes import write
from tests.formats.support import FIXTURES, PIPE, ROOT, commit_all, make_skill
from tests.formats.test_live import AGENTS

SHIPPED = files("skill_eval") / "json_schemas"


def schema(name):
    return json.loads((SHIPPED / f"{name}.schema.json").read_text(encoding="utf-8"))


def closed(value):
    """The shipped schemas allow later keys. Here a key that they do not describe is a failure."""
    if isinstance(value, dict):
        return {
            **({"additionalProperties": False} if "properties" in value else {}),
            **{key: closed(item) for key, item in value.items()},
        }
    return [closed(item) for item in value] if isinstance(value, list) else value


def check_output(name, document):
    """If this fails for a new key, describe it in tools/schemas and run `python -m tools.generate`."""
    jsonschema.Draft202012Validator(closed(schema(name))).validate(document)


def accepts(name, document):
    return jsonschema.Draft202012Validator(schema(name)).is_valid(document)


@pytest.mark.parametrize("name", sorted(path.name.partition(".")[0] for path in SHIPPED.iterdir()))
def test_each_is_a_schema_that_can_refuse(name):
    jsonschema.Draft202012Validator.check_schema(schema(name))
    assert not accepts(name, {"audit": 3})


def test_audit(cli, hostile):
    make_skill("broken", files={".skilleval.yaml": "audit: 3\n"})
    reports = [
        json.loads(line) for line in cli("audit", FIXTURES, "skills", "--format=jsonl").out.splitlines()
    ]
    assert all(any(report[key] for report in reports) for key in ("findings", "suppressed", "error"))
    for report in reports:
        check_output("audit", report)


@pytest.mark.parametrize("behaviour", AGENTS)
@pytest.mark.parametrize("command", ["functional", "trigger", "compare", "report"])
def test_live_commands(cli, agent, skill, command, behaviour):
    agent.work = AGENTS[behaviour]
    other = [shutil.copytree(skill, "other/eval-skill")] * (command == "compare")
    check_output(command, cli(command, skill, *other, "--retries=0", "--format=json").json)


def test_a_report_with_parts_absent_and_broken(cli, skill):
    (skill / "evals/evals.json").unlink()
    write(skill / "evals/eval_queries.json", "[")
    check_output("report", cli("report", skill, "--format=json").json)


def test_regression_and_lifecycle(cli, agent, repository, skill):
    cli("report", skill)
    cli("snapshot", skill)
    for _ in ("initial", "unchanged"):
        check_output("lifecycle", cli("lifecycle", skill, "--format=json").json)
    make_skill("gone"), make_skill("broken")
    commit_all(repository)
    agent.work = AGENTS["never helps"]
    write(skill / "notes.txt", "changed")
    cli("report", skill)
    shutil.rmtree("skills/gone")
    make_skill("broken", files={".skilleval.yaml": "audit: 3\n"})
    make_skill("new", "Something else.", {"scripts/a.py": "print(1)\n"})
    write(skill / "scripts/get.sh", PIPE)

    check_output("regression", cli("regression", "skills", "--against=HEAD", "--format=json").json)
    check_output("regression", cli("regression", skill, "--format=json").json)
    check_output("lifecycle", cli("lifecycle", skill, "--auto-regression", "--format=json").json)


def test_doctor(cli):
    check_output("doctor", cli("doctor", "--agent=claude", "--format=json").json)


@pytest.mark.parametrize("name", ["evals", "eval_queries"])
def test_real_eval_files(cli, name):
    folder = make_skill()
    cli("init", folder)
    for place in (folder, ROOT, FIXTURES / "eval-skill"):
        assert accepts(name, json.loads((place / f"evals/{name}.json").read_bytes()))
    for path in ROOT.glob(f"examples/*/evals/{name}.json"):
        assert accepts(name, json.loads(path.read_bytes())), path


@pytest.mark.parametrize(
    ("name", "document", "valid"),
    [
        (
            "evals",
            {"skill_name": "a", "evals": [{"id": 1, "prompt": "Hi", "expectations": ["It greets"]}]},
            True,
        ),
        ("evals", [], False),
        ("evals", [{"id": "a"}], False),
        ("evals", [{"id": True, "prompt": "Hi"}], False),
        ("evals", [{"id": "a", "prompt": "Hi", "assertions": "contains 'x'"}], False),
        ("eval_queries", {"queries": [{"query": "Hi", "should_trigger": False}]}, True),
        ("eval_queries", [{"query": "Hi"}], False),
        ("eval_queries", [{"query": " ", "should_trigger": True}], False),
    ],
)
def test_an_eval_schema_agrees_with_the_reader(cli, name, document, valid):
    folder = make_skill(files={f"evals/{name}.json": document})
    ran = cli("functional" if name == "evals" else "trigger", folder, "--dry-run")
    assert (accepts(name, document), ran.code == 0) == (valid, valid)


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("", True),
        (
            "audit: {ignore: [X-1], safe_domains: [a.test], min_score: 80, inline_suppressions: false}",
            True,
        ),
        (
            "audit: {severity_overrides: {SEC-002: info}, custom_rules: [{code: T-1, pattern: x}]}",
            True,
        ),
        ("audit: {suppress: [{code: SEC-003, path: a.py, contains: x, reason: Constant}]}", True),
        ("audit: {suppress: [{code: SEC-003, path: a.py}]}", False),
        ("audit: {min_score: 101}", False),
        ("audit: {severity_overrides: {SEC-002: LOW}}", False),
        ("audit: {ignored: [STR-016]}", False),
        ("ignore: [STR-016]", False),
    ],
)
def test_the_config_schema_agrees_with_the_reader(cli, text, valid):
    report = cli("audit", make_skill(files={".skilleval.yaml": text}), "--format=json").json
    assert (accepts("config", yaml.safe_load(text)), report["error"] is None) == (valid, valid)


def test_the_config_schema_has_every_setting():
    assert set(schema("config")["properties"]["audit"]["properties"]) == {*Config._fields, "extends"} - {
        "path",
        "files",
    }
