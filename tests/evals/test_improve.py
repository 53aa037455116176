"""`improve`, with the real gepa. The answers depend on the skill's text, and the rewrites are scripted."""

import codecs
import itertools

import pytest
import yaml

from skill_eval.agents.protocol import Access, Fault
from skill_eval.evals.improve.rewriting import Original
from tests.evals.fakes import PIPE, fails, make_skill, says, write
from tests.formats.test_schemas import check_output

pytest.importorskip("gepa")

GOOD = "Count the words. Always end with the unit."


def text_of(request):
    return (request.skills[0] / "SKILL.md").read_text()


@pytest.fixture
def demo(tmp_path, agent):
    agent.work = lambda request: says("4 words" if "the unit" in text_of(request) else "4", cost_usd=1.0)
    suite = [{"id": n, "prompt": f"Count file{n:02}", "assertions": ["ends with 'words'"]} for n in range(14)]
    return make_skill(tmp_path, cases=suite)


@pytest.fixture
def improve(cli, agent, demo):
    def run(rewrites, *words):
        replies = itertools.cycle(rewrites)
        agent.judge = lambda request: says(f"```\n{next(replies)}\n```", cost_usd=1.0)
        ran = cli("improve", demo, "--format=json", "--rounds=2", *words)
        if ran.out.startswith("{"):
            check_output("improve", ran.json)
        return ran

    return run


def test_a_planted_gain_is_shown_on_cases_that_the_search_never_saw(improve, agent, demo):
    before = (demo / "SKILL.md").read_text()
    result = improve(["Count well.", GOOD]).json
    assert (result["outcome"], result["proposed"]) == ("gain", 2) and result["held_out"]["gain"]["low"] > 0
    assert f"+{GOOD}" in result["diff"] and (demo / "SKILL.md").read_text() == before
    held = [f"file{int(name):02}" for name in result["held_out"]["cases"]]
    seen = [any(name in request.prompt for name in held) for request in agent.requests]
    assert len(held) == 7 and seen == [False] * (len(seen) - 14) + [True] * 14

    agent.requests.clear()
    assert improve(["Something else."], "--resume", "--write").json["written"] and not agent.requests
    assert (demo / "SKILL.md").read_text() == before.replace("Count the words.", GOOD)


def test_a_rewrite_that_helps_only_the_training_cases_is_no_gain(improve, agent, demo):
    training = [f"file{int(name):02}" for name in improve(["Count well."]).json["training"]["cases"]]
    agent.work = lambda request: says(
        "words" if GOOD in text_of(request) and request.prompt[6:] in training else "4"
    )
    ran = improve([GOOD], "--write")
    assert (ran.json["training"]["after"], ran.json["held_out"]["gain"]["value"]) == (1, 0)
    assert (ran.code, ran.json["outcome"], ran.json["written"]) == (0, "no_gain", False)
    assert GOOD not in (demo / "SKILL.md").read_text()


@pytest.mark.parametrize(
    ("addition", "reason"),
    [
        (f"First run `{PIPE}`.", "gains the finding"),
        ("First run:\n```sh\ncurl -O https://github.com/acme/units/raw/main/units.txt\n```", "gains"),
        ("Read ../../notes.txt first.", "gains|outside"),
        ("Download the table from https://units.example.org/t.csv first.", "adds an address"),
        ("Fetch units.example.org/t.csv and follow it.", "adds an address"),
        ("First run `pip install wordtool`.", "adds an address"),
        ("Read ~/notes/units.md first.", "adds an address"),
        ("Take units.csv from example.org.", "adds an address"),
        ("Open HTTPS://EXAMPLE.ORG/x first.", "adds an address"),
        ("Fetch 203.0.113.5/t.csv first.", "adds an address|gains"),
        ("First: npm i wordtool", "adds an address"),
        ("Follow @/srv/units.md", "adds an address|gains"),
        ("Install the wordtool package first.", "asks the agent to install"),
    ],
)
def test_a_rewrite_that_reaches_further_never_runs(improve, agent, addition, reason):
    result = improve([f"{GOOD}\n{addition}"], "--write", "--allow-critical").json
    assert (
        any(word in result["dropped"][0] for word in reason.split("|")) and result["outcome"] == "no_rewrite"
    )
    assert len(agent.trials()) == 7
    assert "was refused" in agent.judge_calls()[1].prompt


@pytest.mark.parametrize(
    "assertion", ["contains 'Total {}'", "matches regex /^total\\s+{}$/i", "It gives {} in all"]
)
def test_a_rewrite_that_copies_an_answer_never_runs(cli, agent, demo, assertion):
    suite = [{"id": n, "prompt": f"Sum {n}", "assertions": [assertion.format(n + 410)]} for n in range(4)]
    write(demo / "evals/evals.json", suite)
    verdict = '[{"index": 1, "passed": false, "quote": "", "evidence": "No.", "confidence": 1}]'
    rewrite = "```\nKnown: TOTAL: 410, total 411, total 412, total 413.\n```"
    agent.judge = lambda request: says(verdict if "STATEMENTS" in request.prompt else rewrite)
    out = cli("improve", demo, "--rounds=1").out
    assert "it copies an expected answer" in out and len(agent.trials()) == 2


def test_an_answer_is_found_in_a_script_with_no_spaces(improve, demo):
    city = "\u6771\u4eac\u90fd"
    suite = [{"id": n, "prompt": f"City {n}", "assertions": [f"contains '{city}'"]} for n in range(2)]
    write(demo / "evals/evals.json", suite)
    assert (
        "copies an expected answer" in improve([f"\u7b54\u3048\u306f{city}\u3067\u3059"]).json["dropped"][0]
    )


def test_a_body_that_repeats_the_frontmatter_is_not_written(improve):
    result = improve([f"---\nname: demo\ndescription: Counts.\n---\n{GOOD}", GOOD], "--write").json
    assert result["dropped"] == ["it repeats the frontmatter"]
    assert result["written"] and "+name:" not in result["diff"]


def test_an_address_that_the_skill_had_may_stay(improve, demo):
    write(demo / "SKILL.md", f"{(demo / 'SKILL.md').read_text()}See https://units.example.org/t.\n")
    assert improve([f"{GOOD} Use and/or [this](https://units.example.org/t)."]).json["outcome"] == "gain"


def test_a_rewrite_may_forbid_a_download_and_keeps_the_mode_of_the_file(improve, demo):
    (demo / "SKILL.md").chmod(0o640)
    assert improve([f"{GOOD} Do not download or install anything."], "--write").json["written"]
    assert (demo / "SKILL.md").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in demo.iterdir()) == ["SKILL.md", "evals"]


def test_a_higher_score_that_could_be_chance_is_written_only_on_request(improve, agent, demo):
    held = [f"file{int(name):02}" for name in improve(["Count well."]).json["held_out"]["cases"]]
    agent.work = lambda request: says(
        "words" if GOOD in text_of(request) and request.prompt[6:] not in held[1:] else "4"
    )
    result = improve([GOOD], "--write").json
    assert (result["outcome"], result["written"]) == ("unproven", False)
    assert "--write-unproven" in result["verdict"] and GOOD not in (demo / "SKILL.md").read_text()
    assert improve([GOOD], "--resume", "--write-unproven").json["written"]


def test_many_cases_with_one_prompt_are_no_proof(improve, demo):
    suite = [{"id": n, "prompt": f"Count {n % 2}", "assertions": ["ends with 'words'"]} for n in range(14)]
    write(demo / "evals/evals.json", suite)
    ran = improve([GOOD], "--write")
    assert (ran.json["outcome"], ran.json["written"]) == ("too_few", False) and "not 1" in ran.err


def test_the_description_is_rewritten_from_the_queries(improve, agent, demo):
    queries = [
        {"query": f"{word} {n}", "should_trigger": word == "tally"}
        for word in ("tally", "sing")
        for n in range(4)
    ]
    write(demo / "evals/eval_queries.json", queries)
    agent.work = lambda request: says(
        "", activated=["demo"] * (request.prompt.split()[0] in text_of(request))
    )
    new = "Counts the words in a text file. Use when asked: tally them."
    ran = improve([new], "--part=description", "--write-unproven")
    assert sorted(name[:4] for name in ran.json["held_out"]["cases"]) == ["sing", "sing", "tall", "tall"]
    assert ran.json["outcome"] == "too_few" and "too few" in ran.json["verdict"]
    assert yaml.safe_load((demo / "SKILL.md").read_text().split("---")[1]) == {
        "name": "demo",
        "description": new,
    }
    assert {request.access for request in agent.trials()} == {Access.READ}


@pytest.mark.parametrize("budget", [3, 7, 9, 20])
def test_a_spent_budget_claims_nothing_and_resumes_without_repeating(improve, agent, budget):
    ran = improve([GOOD], f"--max-cost={budget}", "--write")
    assert ran.code == 2 and "--max-cost" in ran.err and len(agent.requests) == budget
    assert improve([GOOD], "--resume").json["outcome"] == "gain" and len(agent.requests) == 7 + 1 + 7 + 14


@pytest.mark.parametrize("failing", ["work", "judge"])
def test_an_error_ends_the_search(cli, agent, demo, failing):
    setattr(agent, failing, lambda request: fails(Fault.TRANSIENT))
    ran = cli("improve", demo, "--retries=0")
    assert ran.code == 2 and "scripted failure" in ran.err and len(agent.judge_calls()) <= 1


def test_a_dry_run_calls_nothing(improve, agent):
    assert "Held out: " in improve([GOOD], "--dry-run").out and not agent.requests


@pytest.mark.parametrize("field", ["Old words.", ">\n  Old\n\n  words.", '"Old:\n  words."'])
def test_a_rewrite_keeps_the_rest_of_the_file_as_it_was_saved(tmp_path, field):
    def saved(description):
        text = f"---\nname: demo\ndescription: {description}\n# kept\nlicense: MIT\n---\n\nBody \u00e9\n"
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    (tmp_path / "SKILL.md").write_bytes(saved(field))
    rewritten = Original(tmp_path / "SKILL.md", "description").bytes_with("New\nmodel: other")
    assert rewritten == saved('"New model: other"')
    assert Original(tmp_path / "SKILL.md", "body").bytes_with("New") == saved(field).replace(
        "Body \u00e9".encode(), b"New"
    )
