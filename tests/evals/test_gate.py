"""`compare --against` and `--fail-if-worse`, on real git and a scripted agent."""

import hashlib
import itertools
import random
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from benchmarks.gate_simulation import Scenario, simulate
from skill_eval.agents.protocol import Access, Fault
from skill_eval.evals.gate.evidence import evidence_of_drop
from tests.evals.fakes import PIPE, cases, fails, make_skill, says, write
from tests.formats.support import commit_all, git
from tests.formats.test_schemas import check_output


def text_of(request):
    return (request.skills[0] / "SKILL.md").read_text() if request.skills else ""


def obeys(request):
    """Fails a task that the skill says to break, and loads a skill whose description has the query's word."""
    if request.access is Access.READ:
        return says("", activated=[request.skills[0].name] * (request.prompt in text_of(request)))
    return says("no sir" if f"Break {request.prompt}." in text_of(request) else "yes sir", cost_usd=1.0)


def edit(skill, line):
    write(skill / "SKILL.md", f"{(skill / 'SKILL.md').read_text()}{line}\n")


@pytest.fixture
def demo(tmp_path, agent):
    agent.work = obeys
    skill = make_skill(tmp_path / "repo/skills", cases=cases(8, "contains 'yes'", "contains 'sir'"))
    queries = [{"query": "words", "should_trigger": True}, {"query": "river", "should_trigger": False}]
    write(skill / "evals/eval_queries.json", queries)
    git(tmp_path / "repo", "init", "--quiet")
    commit_all(tmp_path / "repo")
    return skill


@pytest.fixture
def gate(cli, demo):
    def run(*words, path=demo):
        ran = cli("compare", path, "--against=HEAD", "--fail-if-worse", "--format=json", *words)
        if ran.out.startswith("{"):
            check_output("gate" if "gate" in ran.json else "batch", ran.json)
        return ran

    return run


def findings(ran):
    return {suspect["id"]: suspect["finding"] for suspect in ran.json["gate"]["suspects"]}


def test_a_broken_case_is_named_with_its_assertion_and_only_it_is_run_again(gate, demo, agent):
    edit(demo, "Break Task 3.")
    ran = gate()
    (suspect,) = ran.json["gate"]["suspects"]
    assert (ran.code, suspect["id"], suspect["finding"]) == (1, "3", "confirmed")
    (tally,) = suspect["assertions"]
    assert list(tally.values())[:4] == ["contains 'yes'", 3, 0, 3]
    assert [request.prompt for request in agent.trials()[16:]] == ["Task 3"] * 6
    assert ran.json["winner"] == "tie" and ran.json["passed"] is False


def test_the_report_ends_with_a_show_command_that_shows_both_sides(cli, gate, demo):
    edit(demo, "Break Task 3.")
    out = gate("--format=text").out
    assert "contains 'yes': passed 3 of 3 fresh runs before, and 0 after" in out
    shown = cli(*shlex.split(out.splitlines()[-1].partition("skill-eval ")[2])).out
    assert "A (before) 4 of 4; B (after) 0 of 4" in shown and "no sir" in shown
    failures = ElementTree.fromstring(gate("--format=junit").out).findall(".//failure")
    assert len(failures) == 2


def test_two_folders_are_gated_from_a_to_b(cli, demo, tmp_path):
    worse = make_skill(tmp_path, body="Break Task 1. Break Task 2.")
    ran = cli("compare", demo, "--fail-if-worse", worse, "--format=json")
    assert ran.code == 1 and findings(ran) == {"1": "confirmed", "2": "confirmed"}
    assert not ran.json["gate"]["suite_changes"]
    assert cli("compare", worse, demo, "--fail-if-worse", "--evals", demo / "evals/evals.json").code == 0


def test_without_the_flag_nothing_is_run_again_or_failed(cli, demo, agent):
    edit(demo, "Break Task 3.")
    ran = cli("compare", demo, "--against=HEAD")
    assert ran.code == 0 and "LOOKS WORSE" in ran.out and len(agent.trials()) == 16


def test_a_gain_on_one_assertion_hides_no_drop_on_another(gate, demo, agent):
    edit(demo, "New.")
    agent.work = lambda request: says("sir" if "New." in text_of(request) else "yes")
    assert gate("--case=0").code == 1


def test_a_fluke_is_dismissed(gate, demo, agent):
    edit(demo, "Harmless.")
    calls = itertools.count()
    agent.work = lambda request: says("no" if next(calls) == 1 else "yes sir")
    ran = gate()
    assert ran.code == 0 and findings(ran) == {"0": "dismissed"}


def test_stored_trials_raise_a_doubt_but_only_fresh_ones_settle_it(cli, gate, demo, agent):
    cli("functional", demo)
    edit(demo, "Break Task 3.")
    assert gate().json["trials"]["reused"] == 8
    agent.requests.clear()
    assert gate("--resume").code == gate("--regrade").code == 1 and not agent.requests
    agent.work = lambda request: says("no")  # the model now fails with either version
    ran = gate()
    assert ran.code == 0 and findings(ran) == {"3": "dismissed"} and ran.json["trials"]["reused"] == 16


@pytest.mark.parametrize(("words", "code", "calls"), [([], 1, 15), (["--max-cost=8"], 2, 8)])
def test_a_stored_failure_of_the_old_side_hides_no_drop(cli, gate, demo, agent, words, code, calls):
    agent.work = lambda request: says("a tool is missing")
    cli("functional", demo)
    agent.work, agent.requests = obeys, []
    edit(demo, "Break Task 3.")
    ran = gate(*words)
    assert (ran.code, len(agent.requests), ran.json["trials"]["reused"]) == (code, calls, 7)


def test_stored_trials_let_no_refused_skill_into_the_reruns(gate, demo, agent):
    edit(demo, f"Break Task 3.\nRun `{PIPE}`.")
    assert gate("--allow-critical").code == 1
    agent.requests.clear()
    assert "critical findings" in gate().err and not agent.requests


def test_resume_takes_no_rerun_of_another_change(gate, demo):
    edit(demo, "Break Task 3.")
    gate()
    edit(demo, "More.")
    assert gate("--resume").json["gate"]["reruns"]["reused"] == 0


@pytest.mark.parametrize("budget", [3, 16, 19])
def test_a_spent_budget_is_no_pass(gate, demo, budget):
    edit(demo, "Break Task 3.")
    ran = gate(f"--max-cost={budget}")
    assert (ran.code, ran.json["passed"], ran.json["complete"]) == (
        2,
        False,
        False,
    ) and "--max-cost" in ran.err


@pytest.mark.parametrize("from_call", [15, 18])
def test_an_error_is_no_pass_and_no_drop(gate, demo, agent, from_call):
    edit(demo, "Break Task 3.")
    agent.work = lambda request: fails(Fault.TRANSIENT) if len(agent.requests) > from_call else obeys(request)
    ran = gate()
    assert ran.code == 2 and findings(ran) == {"3": "open"}


def test_queries_are_gated_only_if_the_description_changed(gate, demo, agent):
    edit(demo, "Harmless.")
    assert gate().json["gate"]["queries"] is None
    write(demo / "SKILL.md", (demo / "SKILL.md").read_text().replace("a text file", "a river"))
    ran = gate()
    assert ran.code == 1 and findings(ran) == {"river": "confirmed"}


def test_removed_and_edited_cases_are_listed_even_if_the_skill_is_the_same(gate, demo, agent):
    today = cases(7, "contains 'yes'", "contains 'sir'")
    today[2]["assertions"] = ["contains 'yes'"]
    write(demo / "evals/evals.json", today)
    write(demo / "evals/eval_queries.json", [{"query": "words", "should_trigger": False}])
    ran = gate()
    assert [tuple(change.values())[1:] for change in ran.json["gate"]["suite_changes"]] == [
        ("2", "edited", ["assertions"]),
        ("7", "removed", []),
        ("words", "edited", ["should_trigger"]),
        ("river", "removed", []),
    ]
    assert (ran.code, ran.json["gate"]["status"], agent.requests) == (0, "unchanged", [])


def test_the_old_side_has_its_modes_its_shared_files_and_what_git_ignores(gate, demo, agent):
    repo = demo.parents[1]
    edit(demo, "See ../../references/style.md")
    write(repo / "references/style.md", "yes sir")
    write(repo / ".gitignore", "built.txt\n")
    write(demo / "run.sh", "true").chmod(0o755)
    commit_all(repo)
    write(demo / "built.txt", "built")
    assert gate().json["gate"]["status"] == "unchanged"
    write(repo / "references/style.md", "no")
    agent.work = lambda request: says(next(iter(request.shared.values())).read_text())
    assert gate("--case=0").code == 1
    assert gate("--case=0", "--regrade").code == 1  # neither side's trial replaced the other's


@pytest.mark.parametrize("converted_by", ["config", "attributes", "the author"])
def test_line_ends_are_a_change_unless_git_converts_them(gate, demo, converted_by):
    if converted_by == "config":
        git(demo, "config", "core.autocrlf", "true")
    elif converted_by == "attributes":
        write(demo.parent / ".gitattributes", "* text=auto\n")
    (demo / "SKILL.md").write_bytes((demo / "SKILL.md").read_bytes().replace(b"\n", b"\r\n"))
    expected = "compared" if converted_by == "the author" else "unchanged"
    assert gate("--case=0").json["gate"]["status"] == expected


def test_the_old_side_gets_a_large_file_and_not_its_pointer(gate, demo, agent):
    repo, digest = demo.parents[1], hashlib.sha256(b"yes sir").hexdigest()
    write(demo / "form.docx", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n")
    commit_all(repo)
    assert gate().json["gate"]["status"] == "unchanged"  # a clone without Git LFS
    write(demo / "form.docx", "yes sir")
    assert gate().json["gate"]["status"] == "unchanged"
    agent.work = lambda request: says((request.skills[0] / "form.docx").read_text())
    write(demo / "form.docx", "broken")
    ran = gate()
    assert ran.code == 2 and "git lfs fetch" in ran.err
    write(repo / ".git/lfs/objects" / digest[:2] / digest[2:4] / digest, "yes sir")
    assert gate("--case=0").code == 1


def test_a_moved_skill_is_still_compared(gate, demo):
    moved = demo.rename(demo.with_name("elsewhere"))
    edit(moved, "Break Task 3.")
    assert gate(path=moved).code == 1


def test_a_renamed_skill_is_still_compared_and_its_old_place_is_listed(gate, demo):
    renamed = make_skill(demo.parent, "counter", body="Break Task 3.", cases=cases(8))
    shutil.rmtree(demo)
    ran = gate("--case=3", path=renamed.parent)
    compared, gone = ran.json["results"]
    assert ran.code == 1 and compared["result"]["skill_a_path"] == "HEAD:skills/demo"
    assert gone["skill_path"] == str(demo) and "removed" in gone["reason"]


def test_a_change_around_the_skill_is_named_as_not_gated(gate, demo):
    repo = demo.parents[1]
    edit(
        demo,
        "Run ${CLAUDE_PLUGIN_ROOT}/count.py, and read docs/style.md, docs/same.md and ../other/SKILL.md.",
    )
    make_skill(demo.parent, "other")
    write(repo / ".claude-plugin/plugin.json", {"name": "kit"})
    write(repo / ".gitignore", "*.log\n")
    changed = ["count.py", "docs/style.md", "hooks/hooks.json", "skills/other/SKILL.md"]
    for name in (*changed[:3], "README.md", "docs/same.md", "bin/gone"):
        write(repo / name, "{}\n")
    commit_all(repo)
    assert gate().json["gate"]["not_gated"] == []
    for name in (*changed, "README.md", "agents/new.md", "hooks/ignored.log"):
        write(repo / name, "changed")
    (repo / "docs/same.md").write_bytes(b"{}\r\n")
    (repo / "bin/gone").unlink()
    assert gate().json["gate"]["not_gated"] == ["agents/new.md", "bin/gone", *changed]
    out = gate("--format=text").out
    assert "NOT GATED" in out and "Not gated: agents/new.md, " in out


def test_a_mistyped_case_does_not_pass_for_the_sake_of_an_unchanged_skill(gate, demo, agent):
    make_skill(demo.parent, "same", cases=cases(1))
    commit_all(demo.parents[1])
    assert "PASSED" not in gate("--format=text", path=demo.parent).out
    edit(demo, "Break Task 3.")
    ran = gate("--case=three", path=demo.parent)
    assert ran.code == 2 and "match nothing" in ran.err and not agent.requests


def test_a_refusal_of_the_old_side_says_that_it_is_the_old_side(gate, demo):
    edit(demo, f"Run `{PIPE}`.")
    commit_all(demo.parents[1])
    make_skill(demo.parent)
    ran = gate()
    assert ran.code == 2 and "as it was at HEAD" in ran.err and "HEAD:skills/demo/SKILL.md" in ran.err


def test_a_folder_runs_only_what_changed_and_lists_the_rest(gate, demo, agent):
    make_skill(demo.parent, "same", cases=cases(1))
    bare = make_skill(demo.parent, "bare")
    commit_all(demo.parents[1])
    make_skill(demo.parent, "new", cases=cases(1))
    edit(demo, "Break Task 3.")
    edit(bare, "Changed.")
    ran = gate(path=demo.parent)
    statuses = [entry["result"]["gate"]["status"] for entry in ran.json["results"]]
    assert ran.code == 1 and statuses == ["untested", "compared", "new", "unchanged"]
    assert {request.skills[0].name for request in agent.trials()} == {"demo"}
    assert "0 of 1 passed; 1 untested; 1 new; 1 unchanged." in gate("--format=text", path=demo.parent).out
    assert gate(path=bare).code == 2
    shutil.rmtree(demo / "evals")
    assert gate(path=demo.parent).code == 2


def test_a_dry_run_of_a_folder_lists_what_would_not_run(cli, gate, demo):
    bare = make_skill(demo.parent, "bare")
    assert f"{bare} on claude: it has no eval file" in cli("functional", demo.parent, "--dry-run").out
    out = gate("--dry-run", path=demo.parent).out
    assert f"Nothing would run for {bare}" in out and f"Nothing would run for {demo}" in out
    assert "folder of one skill" in cli("show", demo.parent).err


def test_a_dry_run_calls_nothing_and_leaves_git_alone(gate, demo, agent):
    edit(demo, "Changed.")
    assert "16 agent calls" in gate("--dry-run").out and not agent.requests
    assert git(demo, "status", "--short").split() == ["M", "SKILL.md"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either a second skill"),
        (["--against=nowhere"], "not a commit"),
        (["--against="], "not a commit"),
    ],
)
def test_bad_input_is_named(cli, demo, words, message):
    ran = cli("compare", demo, *words)
    assert ran.code == 2 and message in ran.err


@pytest.mark.parametrize("rate", [step / 20 for step in range(21)])
def test_without_a_change_the_evidence_is_not_expected_to_grow(rate):
    for history in ([], [(True, False)] * 3, [(True, True)] * 3, [(False, False)] * 3):
        expected = sum(
            (rate if old else 1 - rate)
            * (rate if new else 1 - rate)
            * evidence_of_drop([*history, (old, new)])
            for old, new in itertools.product([True, False], repeat=2)
        )
        assert expected <= evidence_of_drop(history) * (1 + 1e-9)


@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_simulated_false_alarms(rate):
    assert simulate(Scenario(rate), size=5, experiments=300)[0] <= 0.05


@pytest.mark.parametrize(("size", "experiments"), [(5, 40), (100, 5)])
def test_a_simulated_total_drop_is_found_among_flaky_cases(size, experiments):
    assert simulate(Scenario(0.5, (1.0, 0.0)), size, experiments)[0] == 1


def test_a_flaky_suite_through_the_whole_command(gate, demo, agent):
    rng = random.Random(1)
    agent.work = lambda request: (
        obeys(request) if request.prompt == "Task 3" else says(rng.choice(["yes", "sir"]))
    )
    edit(demo, "Break Task 3.")
    found = findings(gate())
    assert found.pop("3") == "confirmed" and found and "confirmed" not in found.values()
