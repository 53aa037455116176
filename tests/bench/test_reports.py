"""Every format, the stored result, and `report --include-bench`."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from skill_eval.evals.bench.measures import measure
from skill_eval.evals.bench.record import OfferedSkill
from skill_eval.report import output
from skill_eval.report.results.bench import Bench
from tests.bench.support import FIXTURES, ROOT, SKILL, condition, make_skill, record
from tests.evals.fakes import write
from tests.formats.support import HOSTILE, SECRET, Page, workflow_commands

BETTER = record(condition("EE " * 12 + "++"), condition("++ " * 12 + "+W", SKILL, tokens=150))
RESULTS = {
    "gate met": (measure(BETTER, 5), False),
    "no gate": (measure(BETTER), False),
    "gate missed": (measure(BETTER, 90), True),
    "one side errored": (measure(record(condition("+ E"), condition("! !", SKILL))), True),
    "all errored": (measure(record(condition("!"))), True),
    "published": (measure(record(condition("+ E", model="openai/gpt-5"), unlike_published=())), False),
    "oracle passed": (measure(record(condition("+", tokens=0), solver="oracle")), False),
    "oracle failed": (measure(record(condition("+ E", tokens=0), solver="oracle")), True),
}


def render(result, format):
    return output.render(Bench(result), format)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_reader_gets_every_measure(format):
    shown = render(measure(BETTER), format).replace("\\", "")
    text = (Page(shown).text if format == "html" else shown).lower()
    for expected in (
        "+88 (+42 to +100)",
        "96% (72% to 100%)",
        "all 2 pass",
        "loaded the skill in 25 of 26",
        "category validity",
        "family auth",
        "tier hard",
        "removed",
        "caused",
        "tradeoff",
        "prices that are unknown",
        "published figures are left out: these are made up",
    ):
        assert expected in text
    assert "77.8%" not in text and "passed:" not in text


@pytest.mark.parametrize("name", RESULTS)
def test_the_formats_agree_on_the_verdict(name):
    from tests.formats.test_schemas import check_output

    result, fails = RESULTS[name]
    junit = ElementTree.fromstring(render(result, "junit"))
    assert bool(junit.findall(".//failure") + junit.findall(".//error")) == fails
    assert any(command.name == "error" for command in workflow_commands(render(result, "github"))) == fails
    document = json.loads(render(result, "json"))
    assert document["passed"] != fails
    check_output("bench", document)
    for format in ("text", "markdown", "html"):
        shown = render(result, format)
        assert ("FAILED" in shown or "INCOMPLETE" in shown) == fails
        assert ("77.8%" in shown) == (name == "published")


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html", "junit", "github"])
def test_text_from_a_log_stays_text(format):
    sides = [condition("E !", None, HOSTILE), condition("+ +", OfferedSkill(HOSTILE, HOSTILE, "a"), HOSTILE)]
    failed, errored = sides[0].episodes
    failed.label = errored.error = HOSTILE
    plain = record(*sides, unlike_published=[HOSTILE])
    tasks = {name: dict.fromkeys(labels, HOSTILE) for name, labels in plain.tasks.items()}

    shown = render(measure(replace(plain, tasks=tasks, logs=[HOSTILE])), format)

    assert SECRET not in shown and not set(shown) & set("\x1b\x00\r\u202e")
    assert not any(line.strip().startswith("::") for line in shown.splitlines()) or format == "github"
    assert format != "html" or not Page(shown).tags & {"script", "img"}


@pytest.fixture
def benched():
    """A skill with the result that the first release stored."""
    folder = make_skill("careful", "Carry each value in a variable.")
    (folder / "evals").mkdir()
    shutil.copy(FIXTURES / "format-1/bench.json", folder / "evals")
    return folder


def test_report_shows_a_stored_result_and_keeps_its_grade(cli, benched):
    from tests.formats.test_schemas import check_output

    plain, included = (cli("report", benched, "--format=json", *more) for more in ([], ["--include-bench"]))

    assert "bench" not in plain.json
    for key in ("overall_score", "overall_grade", "passed", "sections"):
        assert included.json[key] == plain.json[key]
    stored = json.loads((benched / "evals/bench.json").read_bytes())
    assert included.json["bench"]["conditions"] == stored["conditions"]
    assert included.json["bench"]["notes"] == []
    check_output("report", included.json)
    for format in ("text", "markdown", "html"):
        shown = cli("report", benched, "--include-bench", f"--format={format}").out
        assert "outside the grade" in shown and "+86" in shown


def test_a_bad_result_does_not_fail_the_report(cli, benched):
    write(Path("other.json"), render(RESULTS["one side errored"][0], "json"))
    ran = cli("report", benched, "--bench-result=other.json", "--format=junit")
    assert ran.code == 0 and "<error" not in ran.out and "<failure" not in ran.out


def test_a_part_that_cannot_be_stored_does_not_end_the_report(cli):
    skill = Path(shutil.copytree(ROOT / "tests/fixtures/eval-skill", "eval-skill"))
    (skill / "evals/benchmark.json").mkdir()
    ran = cli("report", skill, "--format=json")
    assert ran.json["complete"] and "benchmark.json was not written" in ran.err


def test_report_says_when_the_skill_has_changed_since(cli, benched):
    make_skill("careful", "Other advice.")
    assert "measured on other files" in cli("report", benched, "--include-bench").out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "not found"),
        ("[", "not valid JSON"),
        ("[]", "not a result of `bench`"),
        ('{"format_version": 1, "setup": {}}', "not a result of `bench`"),
        ('{"format_version": 2}', "Upgrade"),
        (render(RESULTS["published"][0], "json"), 'no result for the skill "careful"'),
    ],
    ids=range(6),
)
def test_report_refuses_what_is_no_result(cli, content, message):
    folder = make_skill("careful")
    if content:
        write(folder / "evals/bench.json", content)
    ran = cli("report", folder, "--include-bench")
    assert ran.code == 2 and message in ran.err


def test_the_example_audits_at_a(cli):
    report = cli("audit", ROOT / "examples/api-contracts", "--format=json").json
    assert (report["grade"], report["findings"]) == ("A", [])
