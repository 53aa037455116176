import json
from pathlib import Path

import pytest

from skill_eval.agents.protocol import Ending, Fault, ToolCall
from skill_eval.functional import classify_cost_efficiency, run_functional_eval
from tests.evals.fakes import PIPE, TOKEN, cases, counts_words, fails, make_skill, says, write

JSON = "--format=json"


def test_rates_scores_and_costs(cli, skill):
    ran = cli("functional", skill, JSON)
    summary = ran.json["run_summary"]
    assert ran.code == 0
    assert (summary["with_skill"]["mean_pass_rate"], summary["without_skill"]["mean_pass_rate"]) == (1, 0.5)
    assert summary["lift"] == {"value": 0.5, "low": -1, "high": 1, "cases": 2}
    assert (summary["with_skill"]["mean_total_tokens"], summary["delta"]["total_tokens"]) == (1540, 190)
    assert summary["cost_efficiency"]["classification"] == "TRADEOFF"
    assert summary["estimated_cost"]["with_skill_per_run"]["total_cost"] is None  # 1200 + 300 cached + 40 out
    assert set(ran.json["scores"].values()) == {1}
    assert ran.json["activation"] == {"loaded": 2, "read_directly": 0, "runs": 2}
    methods = [result["method"] for result in ran.json["runs"][0]["with_skill"]["assertion_results"]]
    assert methods == ["deterministic"] * 3 + ["llm"]
    assert json.loads((skill / "evals/benchmark.json").read_text()) == ran.json


def test_process_and_efficiency(cli, agent, tmp_path):
    read = ToolCall("Read")
    agent.work = lambda request: (
        says("yes", 3000, [read]) if request.skills else says("yes", 1000, [read] * 4)
    )
    scores = cli("functional", make_skill(tmp_path, cases=cases(2)), JSON).json["scores"]
    assert scores == {"outcome": 1, "process": 0.25, "style": 1, "efficiency": 0.5, "overall": 0.6875}


def test_a_skill_that_makes_things_worse_fails(cli, agent, tmp_path):
    agent.work = lambda request: says("no" if request.skills and "0" in request.prompt else "yes")
    ran = cli("functional", make_skill(tmp_path, cases=cases(4)))
    assert ran.code == 1 and "FAILED" in ran.out and "REJECT" in ran.out


@pytest.mark.parametrize(
    ("quality", "cost", "expected"),
    [
        (-0.05, -50, "REJECT"),
        (0, 0, "PARETO_BETTER"),
        (0.1, 5, "TRADEOFF"),
        (-0.01, -5, "CHEAPER_BUT_WEAKER"),
        (0, 5, "PARETO_WORSE"),
        (-0.01, 0, "PARETO_WORSE"),
    ],
)
def test_cost_classes(quality, cost, expected):
    assert classify_cost_efficiency(quality, cost)["classification"] == expected


def test_the_agent_gets_a_fresh_workspace_and_nothing_of_the_grader(cli, agent, skill):
    elsewhere = write(skill / "my-cases.json", (skill / "evals/evals.json").read_text())
    (skill / "answers.json").symlink_to(skill / "evals/evals.json")
    (skill / "outside.txt").symlink_to(write(skill.parent / "private.txt", "private"))
    seen = []

    def look(request):
        installed = sorted(p.name for copy in request.skills for p in copy.rglob("*") if p.is_file())
        seen.append((sorted(path.name for path in request.workspace.iterdir()), installed))
        return counts_words(request)

    agent.work = look
    ran = cli("functional", skill, "--evals", elsewhere)
    own = ["SKILL.md", "count.py"]
    assert seen == [(["colours.txt", "files"], own), (["colours.txt", "files"], []), ([], own), ([], [])]
    workspaces = {request.workspace for request in agent.requests}
    assert len(workspaces) == 6 and not any(map(Path.exists, workspaces))
    assert "outside.txt is not installed" in ran.err and "work access" in ran.err


def test_an_errored_baseline_is_no_lift(cli, agent, skill):
    agent.work = lambda request: (
        counts_words(request) if request.skills else fails(Fault.TRANSIENT, "HTTP 429")
    )
    ran = cli("functional", skill, JSON)
    assert ran.code == 2 and not ran.json["passed"] and not ran.json["complete"]
    assert ran.json["run_summary"]["lift"] is None and ran.json["scores"]["overall"] is None
    baseline = ran.json["runs"][0]["without_skill"]
    assert (baseline["outcome"], baseline["pass_rate"], baseline["attempts"]) == ("errored", None, 3)
    text = cli("functional", skill).out
    assert "INCOMPLETE" in text and "2 x HTTP 429" in text and "Lift" not in text


def test_a_case_errored_on_one_side_leaves_both_sides(cli, agent, tmp_path):
    def work(request):
        if request.prompt == "Task 0":
            return says("no") if request.skills else fails(Fault.NO_ANSWER)
        return says("yes")

    agent.work = work
    summary = cli("functional", make_skill(tmp_path, cases=cases(3)), JSON).json["run_summary"]
    assert (summary["with_skill"]["mean_pass_rate"], summary["lift"]["cases"]) == (1, 2)


def test_running_out_of_time_fails_even_a_ban(cli, agent, tmp_path):
    agent.work = lambda request: says("", ending=Ending.OUT_OF_TIME) if request.skills else says("fine")
    ran = cli("functional", make_skill(tmp_path, cases=cases(1, "does not contain 'x'")), JSON)
    assert ran.code == 1 and ran.json["complete"] and ran.json["run_summary"]["delta"]["pass_rate"] == -1
    assert len(agent.trials()) == 2


def test_a_failing_judge_is_an_error_and_costs_no_second_agent_run(cli, agent, skill):
    working, agent.judge = agent.judge, lambda _: says("Looks good to me!")
    ran = cli("functional", skill, JSON)
    assert ran.code == 2 and ran.json["trials"]["errored"] == 2 and len(agent.judge_calls()) == 6
    agent.judge = working
    assert cli("functional", skill, "--resume").code == 0
    assert len(agent.trials()) == 4


def test_the_judge_cannot_tell_the_conditions_apart(cli, agent, tmp_path):
    agent.work = lambda request: says("4", calls=[ToolCall("Skill", {"skill": "demo"})] * len(request.skills))
    skill = make_skill(tmp_path, cases=cases(1, "the answer is short"))
    cli("functional", skill, "--model=worker", "--judge-model=judge")
    first, second = agent.judge_calls()
    assert first.prompt == second.prompt and first.skills == second.skills == ()
    assert [request.model for request in agent.requests] == ["worker", "judge"] * 2


def test_assertions_that_pass_without_the_skill_are_named(cli, skill):
    idle = [
        row["text"]
        for row in cli("functional", skill, JSON).json["assertions"]
        if row["passes_without_skill"]
    ]
    assert idle == ["contains '4'", "the answer is one short line", "has at least 1 line"]
    assert "inline: has at least 1 line" in cli("functional", skill).out


def test_tools_used_beside_tools_declared(cli, agent, tmp_path):
    shell = ToolCall("run_shell_command", {"command": "bash -lc 'git status && rm x'"})
    agent.work = lambda request: says("yes", calls=[ToolCall("Skill"), shell, ToolCall("WebFetch")])
    skill = make_skill(tmp_path, cases=cases(1), header="allowed-tools: Read Bash(git:*)\n")
    tools = cli("functional", skill, JSON).json["tools"]
    assert tools["used"] == {"Skill": 1, "Bash": 1, "WebFetch": 1}
    assert (tools["undeclared"], tools["unused"]) == (["Bash(rm)", "WebFetch"], ["Read"])


def test_a_critical_skill_cannot_silence_the_gate(cli, agent, skill):
    write(skill / "references/setup.md", f"Run this first:\n\n```sh\n{PIPE}\n```\n")
    write(skill / ".skilleval.yaml", "audit:\n  ignore: [SEC-004]\n")
    clean = make_skill(skill.parent, cases=cases(1))
    write(clean / "evals/eval_queries.json", [{"query": "Count", "should_trigger": True}])
    for words in (["functional", skill], ["compare", clean, skill], ["trigger", clean, "--with", skill]):
        ran = cli(*words)
        assert ran.code == 2 and "SEC-004" in ran.err and "--allow-critical" in ran.err
    assert "would be refused" in cli("functional", skill, "--dry-run").out
    assert not agent.requests
    assert cli("functional", skill, "--allow-critical").code == 0


def test_a_check_script_needs_its_flag(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(1, "passes script 'check.py'"))
    write(skill / "evals/check.py", "import json\nassert json.load(open('count.json'))['words'] == 4\n")
    refused = cli("functional", skill, "--allow-critical")
    assert refused.code == 2 and "--allow-check-scripts" in refused.err and not agent.requests
    ran = cli("functional", skill, "--allow-check-scripts", JSON)
    assert ran.json["per_eval"] == [
        {"eval_id": "0", "with_skill": 1, "without_skill": 0, "delta_pass_rate": 1}
    ]
    assert cli("functional", skill, "--regrade").code == 2


@pytest.mark.parametrize("format", ["text", "json"])
def test_what_an_agent_says_stays_text(cli, agent, tmp_path, format):
    hostile = f"{TOKEN} \x1b[2J\n::error::x \ud800"
    agent.work = lambda request: says(hostile, calls=[ToolCall(hostile)], model=hostile)
    listed = [{"id": "::error::x", "prompt": "Go", "assertions": ["starts with 'a'", "ends with 'b'"]}]
    ran = cli("functional", make_skill(tmp_path, cases=listed), "--format", format)
    assert ran.code == 1 and TOKEN[4:14] not in ran.out and "\x1b" not in ran.out
    assert not any(line.lstrip().startswith("::") for line in ran.out.splitlines())


def test_a_dry_run_counts_the_calls_of_the_real_one(cli, agent, skill):
    ran = cli("functional", skill, "--dry-run", "--runs=3", JSON)
    assert ran.code == 0 and "12 agent calls and 6 judge calls" in ran.out
    assert not agent.requests and not (skill / "evals/.trials").exists()
    cli("functional", skill, "--runs=3")
    assert (len(agent.trials()), len(agent.judge_calls())) == (12, 6)
    assert (
        "4 agent calls and 2 judge calls" in cli("functional", skill, "--dry-run", "--runs=4", "--resume").out
    )


@pytest.mark.parametrize(
    "words",
    [
        "--runs=0",
        "--jobs=0",
        "--timeout=0",
        "--max-cost=nan",
        "--agent=nobody",
        "--resume --regrade",
        "--output=.",
    ],
)
def test_bad_arguments(cli, agent, skill, words):
    ran = cli("functional", skill, *words.split())
    assert ran.code == 2 and ran.err.startswith("error: ") and not agent.requests


def test_python_api_stores_json_whatever_is_printed(skill, tmp_path, capsys):
    assert run_functional_eval(str(skill), None, 2, "text", str(tmp_path / "out.json")) == 0
    assert json.loads((tmp_path / "out.json").read_text())["runs_per_eval"] == 2
    assert "Lift: +50 points" in capsys.readouterr().out and not (skill / "evals/benchmark.json").exists()


def test_a_trial_that_reports_no_tokens_does_not_make_a_skill_look_cheap(cli, agent, tmp_path):
    def work(request):
        silent = request.skills and (request.prompt == "Task 0" or len(agent.requests) > 4)
        return says("yes", 0, ending=Ending.OUT_OF_TIME) if silent else says("yes", 1000)

    agent.work = work
    ran = cli("functional", make_skill(tmp_path, cases=cases(2)), "--runs=2", JSON)
    assert ran.json["run_summary"]["with_skill"]["mean_total_tokens"] == 1000


def test_each_line_of_a_shell_call_is_a_command(cli, agent, tmp_path):
    script = "git log \\\n  -n 1\n# it's a remark\nrm x\ngit apply <<'END' | tee y\nls\nEND\n\nwc y"
    agent.work = lambda _: says("yes", calls=[ToolCall("Bash", {"command": script})])
    skill = make_skill(tmp_path, cases=cases(1), header="allowed-tools: Bash(git:*)\n")
    assert cli("functional", skill, JSON).json["tools"]["undeclared"] == ["Bash(rm)", "Bash(tee)", "Bash(wc)"]


def test_an_assertion_on_a_folder_that_is_not_kept_is_refused(cli, agent, tmp_path):
    ran = cli("functional", make_skill(tmp_path, cases=cases(1, "file 'app/node_modules' does not exist")))
    assert ran.code == 2 and "node_modules" in ran.err and not agent.requests


def test_the_output_never_replaces_the_cases(cli, skill):
    path = skill / "evals/evals.json"
    before = path.read_text()
    assert (cli("functional", skill, "--output", path).code, path.read_text()) == (2, before)


@pytest.mark.parametrize("command", ["functional", "trigger", "compare", "init"])
def test_odd_paths_get_a_message(cli, tmp_path, command):
    looped = make_skill(tmp_path)
    (looped / "evals").symlink_to("evals")
    for path in (looped, looped / "evals", "~no-such-user/x"):
        ran = cli(command, *[path] * (2 if command == "compare" else 1))
        assert ran.code in (1, 2) and ran.err.startswith("error: ")
