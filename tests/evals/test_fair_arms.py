"""Fields of a skill that change what a trial measures, and what a trial costs."""

import math

import pytest

from skill_eval.agent_runner import AgentRunner, ClaudeRunner
from skill_eval.agents import registry
from skill_eval.agents.prices import price_of
from skill_eval.agents.protocol import AgentRun, Usage
from tests.evals.fakes import cases, make_skill, says, write


@pytest.fixture(autouse=True)
def helped(agent):
    def work(request):
        names = [skill.name for skill in request.skills]
        return says("yes" if names else "no", 1_000_000, activated=names, model=request.model)

    agent.work = work


@pytest.mark.parametrize(
    "field", ['paths: "**/*.txt"', "disable-model-invocation: 'true'", "context: fork", "effort: max"]
)
def test_a_field_is_named_before_any_call(cli, agent, tmp_path, field):
    skill = make_skill(tmp_path, cases=cases(1), header=f"{field}\n")
    key = f'"{field.partition(":")[0]}'
    assert key in cli("functional", skill, "--dry-run").out and not agent.requests
    assert key not in cli("functional", skill, "--dry-run", "--agent=gemini").out


def test_no_lift_is_claimed_when_one_arm_changes_model(cli, tmp_path):
    skill = make_skill(tmp_path, cases=cases(6), header="model: opus\n")
    text = cli("functional", skill, "--model=haiku")
    assert '"model: opus"' in text.err and "Lift" not in text.out and "another model: +100" in text.out
    data = cli("functional", skill, "--model=haiku", "--regrade", "--format=json").json
    assert data["run_summary"]["lift"] is None and data["trials"]["confounds"] == ["model"]
    assert "Lift: +100" in cli("functional", skill, "--model=opus").out
    plain = make_skill(tmp_path, "plain")
    assert cli("compare", skill, plain, "--model=haiku", "--format=json").json["winner"] is None


def test_an_unknown_price_is_unknown_until_it_is_given(cli, agent, tmp_path):
    words = ["functional", make_skill(tmp_path, cases=cases(1)), "--model=ollama/small:3b"]
    stopped = cli(*words, "--max-cost=100")
    assert stopped.code == 2 and "--model-costs" in stopped.err and len(agent.trials()) == 1
    assert cli(*words, "--format=json").json["run_summary"]["estimated_cost"]["total_cost"] is None
    for price, total in ((0, 0), (2, 4)):
        costs = write(tmp_path / "costs.yaml", f"---\nollama/small:3b: {{input: {price}, output: 0}}\n")
        ran = cli(*words, "--max-cost=100", "--model-costs", costs, "--resume", "--format=json")
        assert ran.code == 0 and ran.json["run_summary"]["estimated_cost"]["total_cost"] == total


@pytest.mark.parametrize(
    "text", ["[]", "m: {input: 1}", "m: {input: x, output: 1}", "m: {input: -1, output: 1}", "m: {"]
)
def test_bad_prices_are_refused(cli, agent, skill, tmp_path, text):
    ran = cli("trigger", skill, "--model-costs", write(tmp_path / "costs.yaml", text))
    assert ran.code == 2 and "costs.yaml" in ran.err and not agent.requests


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", 5),
        ("claude-opus-5-5[1m]", 4),
        ("anthropic/claude-sonnet-4.5", 3),
        ("claude-sonnet-4-20250514", 3),
        ("claude-sonnet-5", 2),
        ("claude-haiku-5-5", 0.1),
        ("claude-opus-4-1-20250805", math.nan),
        ("claude-opus-9", math.nan),
        ("ollama/magnum-opus", math.nan),
    ],
)
def test_a_list_price_is_that_of_the_version(model, dollars):
    found = price_of(AgentRun(usage=Usage(1_000_000), model=model)).total_cost
    assert found == pytest.approx(dollars, nan_ok=True)


@pytest.mark.parametrize("name", ["codex", "gemini", "inspect"])
def test_a_budget_that_cannot_be_kept_is_refused_before_any_call(cli, tmp_path, name):
    words = ["functional", make_skill(tmp_path, cases=cases(1)), f"--agent={name}", "--model=m", "--dry-run"]
    assert "the price of m is unknown" in cli(*words, "--max-cost=5").out
    costs = write(tmp_path / "costs.yaml", "m: {input: 1, output: 1}")
    assert "is unknown" not in cli(*words).out + cli(*words, "--max-cost=5", "--model-costs", costs).out


@pytest.mark.parametrize(
    ("words", "warned"),
    [
        ("--agent=claude --model=ollama/qwen3", True),
        ("--agent=opencode --model=ollama/qwen3", True),
        ("--agent=codex --model=ollama/qwen3 --model-costs=costs.yaml", True),
        ("--agent=claude --judge-agent=gemini --judge-model=ollama/qwen3", True),
        ("--agent=claude --model=haiku", False),
        ("--agent=claude", False),
        ("--agent=opencode --model=anthropic/claude-sonnet-4-5", False),
        ("--agent=opencode --model=m --model-costs=costs.yaml", False),
    ],
)
def test_a_price_in_doubt_is_named_before_any_call(cli, tmp_path, monkeypatch, words, warned):
    monkeypatch.setitem(registry._runners, "claude", ClaudeRunner)
    monkeypatch.delenv("ANTHROPIC_MODEL", raising=False)
    monkeypatch.chdir(write(tmp_path / "costs.yaml", "m: {input: 1, output: 1}").parent)
    plan = cli(
        "functional", make_skill(tmp_path, cases=cases(1)), *words.split(), "--max-cost=5", "--dry-run"
    )
    said = " ".join(plan.out.split())
    assert ("--max-cost needs" in said, "price of ollama/qwen3" in said) == (warned, warned)


def test_a_custom_runner_is_scored_with_no_load_and_priced_by_its_name(cli, tmp_path, monkeypatch):
    class Pasting(AgentRunner):
        def check_available(self):
            pass

        def run_prompt(self, prompt, skill_path=None, timeout=120):
            return "yes" if skill_path else "no", 1_000_000

        def parse_output(self, raw):
            return raw, [], 0

    monkeypatch.setitem(registry._runners, "mine", Pasting)
    words = ["functional", make_skill(tmp_path, cases=cases(1)), "--agent=mine", "--format=json"]
    for load in ("auto", "always"):
        assert cli(*words, f"--load={load}").json["run_summary"]["lift"]["value"] == 1
    assert "`mine: {input: 3, output: 15}`" in cli(*words, "--max-cost=5", "--dry-run").out
    costs = write(tmp_path / "costs.yaml", "mine: {input: 2, output: 2}")
    priced = cli(*words, "--max-cost=5", "--model-costs", costs)
    for ran in (priced, cli(*words, "--resume")):
        assert (ran.code, ran.json["run_summary"]["estimated_cost"]["total_cost"]) == (0, 4)
