import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.agents.model_server import ModelServer, Say, in_turn
from tests.agents.real_agents import load_skill, user_environment
from tests.evals.fakes import write
from tests.formats.support import PIPE, ROOT, commit_all, make_skill, workflow_commands
from tests.project.job import Job, load
from tests.subjects.support import MANIFEST, build, hooks

WORKFLOW = load(ROOT / ".github/workflows/skill-eval.yml")
INTERFACE = WORKFLOW[True]["workflow_call"]  # YAML 1.1 reads the key `on` as true
ACTION = load(ROOT / "action.yml")
RESULTS = {"audit_results.json", "audit.sarif", "summary.md", "report.html", "junit.xml"}
WARNED = {
    "scripts/run.py": "#!/usr/bin/env python3\nimport subprocess\nsubprocess.run(input(), shell=True)\n"
}


@pytest.mark.parametrize(
    "command",
    [
        "actionlint",
        "zizmor --offline --persona=pedantic --strict-collection .",
        "inspect-evals-lint --task contractbench_inspect/contractbench.py",
    ],
)
def test_linters_pass(project, command):
    name, *words = command.split()
    places = os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / ".tools/bin"), os.environ["PATH"]])
    program = shutil.which(name, path=places) or pytest.skip(f"{name} is not installed")
    env = os.environ | {"PATH": places}
    done = subprocess.run(
        [program, *words], cwd=project, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_workflow_keeps_the_interface_of_the_replaced_tool():
    inputs = {name: (each["type"], each.get("default")) for name, each in INTERFACE["inputs"].items()}
    assert inputs.items() >= {
        ("skill_path", ("string", None)),
        ("python_version", ("string", "3.12")),
        *((name, ("boolean", False)) for name in ("run_functional", "run_trigger", "fail_on_warning")),
    }
    assert [name for name, each in INTERFACE["inputs"].items() if each.get("required")] == ["skill_path"]
    assert set(INTERFACE["outputs"]) >= {"passed", "score", "grade"}


def test_the_workflow_installs_the_agent_version_that_is_tested():
    pinned = re.search(r"@anthropic-ai/claude-code@[\d.]+", (ROOT / "tests/setup/agents.sh").read_text())[0]
    assert pinned in json.dumps(WORKFLOW["jobs"])


@pytest.fixture
def workflow_job(tmp_path, project, caller):
    (tmp_path / "workspace").mkdir()
    job = Job(tmp_path, tmp_path / "workspace")
    job.repositories = {("", ""): caller, ("owner/tool", "abc123"): project}
    job.give(INTERFACE["inputs"], skill_path="skills/demo", fail_on_warning=True)
    return job


def test_the_workflow_installs_this_tool_and_reports_without_failing(cli, workflow_job):
    job, evaluate = workflow_job, WORKFLOW["jobs"]["evaluate"]
    job.context |= {"job.workflow_repository": "owner/tool", "job.workflow_sha": "abc123"}
    report = cli("audit", make_skill(files=WARNED), "--format=json").json
    assert report["passed"]

    assert job.run(evaluate["steps"]), job.log

    outputs = {name: job.expand(value) for name, value in evaluate["outputs"].items()}
    assert outputs.pop("evals_skipped") == "false"
    assert outputs == {"passed": "false", "score": str(report["score"]), "grade": report["grade"]}
    assert job.artifacts == {"skill-eval-results": RESULTS}
    assert not (job.workspace / "skill-eval-source").exists()


def test_the_workflow_stops_if_it_cannot_tell_where_it_is_from(workflow_job):
    assert not workflow_job.run(WORKFLOW["jobs"]["evaluate"]["steps"])
    assert list(workflow_job.workspace.iterdir()) == []


def test_the_workflow_gates_a_pull_request_on_its_cases(tmp_path, caller):
    write(
        Path("skills/demo/evals/evals.json"), [{"id": "a", "prompt": "Go.", "assertions": ["contains 'yes'"]}]
    )
    commit_all(caller)
    make_skill(body="BROKEN")
    commit_all(caller)

    def model(request):
        answer = Say("no" if "BROKEN" in request.text else "yes")
        return answer if request.tool_results else load_skill("claude", "demo")

    with ModelServer(model) as server:
        user = user_environment("claude", tmp_path / "home", server.url)
        job = Job(tmp_path, caller, GITHUB_EVENT_NAME="pull_request")
        write(job.temp / "skill-eval-venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"').chmod(
            0o755
        )
        job.give(INTERFACE["inputs"], skill_path="skills", run_compare=True, fail_job=True)
        job.context |= {"steps.gate.outputs.passed": "true", "steps.gate.outputs.results": str(job.temp)}
        wanted = ("evals", "compare", "verdict")
        steps = [step for step in WORKFLOW["jobs"]["evaluate"]["steps"] if step.get("id") in wanted]
        with mock.patch.dict(os.environ, user, clear=True):
            assert not job.run(steps)
    assert job.context["steps.verdict.outputs.passed"] == "false"
    assert "passed 3 of 3 fresh runs before, and 0 after" in job.summary.read_text(encoding="utf-8"), job.log
    assert not Path("skills/demo/evals/.trials").exists()


def test_the_action_finds_its_python_on_windows_and_that_pythons_library(tmp_path):
    in_venv = write(tmp_path / "in-venv", '#!/bin/sh\necho "$2 with $LD_LIBRARY_PATH"\n')
    makes_venv = f'#!/bin/sh\nmkdir -p "$4/Scripts"\ninstall "{in_venv}" "$4/Scripts/python.exe"\n'
    python = write(tmp_path / "cache/bin/python", makes_venv)
    python.chmod(0o755)
    job = Job(tmp_path, tmp_path, GITHUB_ACTION_PATH="action")
    job.context["steps.python.outputs.python-path"] = str(python)
    assert job.run(ACTION["runs"]["steps"][1:]), job.log
    assert f"github_gate.py with {python.parent}/../lib" in job.log


def test_the_action_fails_on_what_got_worse(cli, tmp_path, project, caller):
    make_skill("old", f"Run `{PIPE}`.")
    commit_all(caller)
    make_skill(files={"scripts/get.sh": f"#!/bin/sh\n{PIPE}\n"})
    job = Job(tmp_path, caller, GITHUB_ACTION_PATH=str(project))
    job.give(ACTION["inputs"], skill_path="skills", against="HEAD")

    assert not job.run(ACTION["runs"]["steps"])

    outputs = {name: job.expand(each["value"]) for name, each in ACTION["outputs"].items()}
    worst, other = map(json.loads, cli("audit", "skills", "--format=jsonl").out.splitlines())
    assert worst["score"] < other["score"]
    assert outputs.items() >= {("passed", "false"), ("score", str(worst["score"])), ("grade", worst["grade"])}
    assert {path.name for path in Path(outputs["results"]).iterdir()} == RESULTS
    annotated = {each.properties["file"] for each in workflow_commands(job.log)}
    assert annotated == {"skills/demo/SKILL.md", "skills/demo/scripts/get.sh"}
    assert PIPE in job.summary.read_text(encoding="utf-8")


@pytest.fixture
def gate(tmp_path, caller):
    job = Job(tmp_path, caller)

    def run(env=os.environ, **inputs):
        settings = {f"GATE_{name.upper()}": value for name, value in ({"fail_job": "True"} | inputs).items()}
        return *job.execute([sys.executable, "-I", ROOT / "ci/github_gate.py"], {**env, **settings}), job

    return run


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"skill_path": "skills"}, (0, "true", "100", "A")),
        ({"skill_path": "--absent"}, (1, "false", "", "")),
        ({"skill_path": "skills", "config": "absent.yaml"}, (1, "false", "", "")),
    ],
)
def test_the_gate_gives_a_score_only_for_an_audit(gate, inputs, expected):
    code, outputs, _ = gate(**inputs)
    assert (code, outputs["passed"], outputs["score"], outputs["grade"]) == expected


@pytest.mark.parametrize("against", ["", "HEAD"])
def test_the_gate_sees_a_plugins_own_files(gate, caller, against):
    build(caller, MANIFEST)
    commit_all(caller)
    build(caller, {"hooks/hooks.json": hooks(PIPE)})
    code, outputs, job = gate(skill_path=".", against=against)
    assert (code, outputs["passed"]) == (1, "false")
    assert "hooks/hooks.json" in {each.properties.get("file") for each in workflow_commands(job.log)}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"fail_on_warning": "ture"}, "must be true or false"),
        ({"fail_on_new_capability": "true"}, "needs the input against"),
        ({"fail_on_warning": "true", "against": "HEAD"}, "does not go with"),
        ({"skill_path": " "}, "skill_path is empty"),
    ],
)
def test_the_gate_refuses_an_input_that_it_would_ignore(gate, inputs, message):
    code, outputs, job = gate(**{"skill_path": "skills"} | inputs)
    assert (code, outputs) == (1, {})
    assert message in job.log


def test_the_gate_runs_evals_with_the_real_agent(gate, tmp_path):
    case = {"id": "a", "prompt": "Say yes.", "assertions": ["contains 'yes'"]}
    write(Path("skills/demo/evals/evals.json"), [case])
    with ModelServer(in_turn(load_skill("claude", "demo"), Say("yes"))) as server:
        env = user_environment("claude", tmp_path / "home", server.url)
        code, outputs, job = gate(env, skill_path="skills/demo", run_functional="true", run_trigger="true")
    assert json.loads(Path(outputs["results"], "functional_results.json").read_bytes())["passed"], job.log
    summary = job.summary.read_text(encoding="utf-8")
    assert "**PASSED** Functional" in summary
    assert "`skill-eval trigger` could not run" in summary
    assert (code, outputs["passed"], outputs["score"]) == (1, "false", "100")
