"""Suites in the layouts of other tools."""

import re

import pytest

from skill_eval.agents.protocol import ToolCall
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import Case, load_cases, load_queries
from skill_eval.evals.missing_tools import missing_tool_warnings
from skill_eval.evals.suites.finding import suite_for
from skill_eval.grading.grader import Grader
from skill_eval.grading.work import SavedFile, Work
from tests.evals.fakes import cases, make_skill, says, write

QUERIES = [{"query": "Count these", "should_trigger": True}]


@pytest.fixture
def demo(tmp_path):
    write(tmp_path / "repo/.claude-plugin/plugin.json", {"name": "kit"})
    return make_skill(tmp_path / "repo/skills")


@pytest.fixture
def repo(demo):
    return demo.parents[1]


def only_case(demo, **fields):
    return load_cases(write(demo / "evals/evals.json", [{"prompt": "Count", **fields}]), demo)


@pytest.mark.parametrize(
    "place",
    [
        "evals/demo/evals.json",
        "testing/demo/evals/evals.json",
        "evals/evals.json",
        "skills/demo/evals/my-eval.json",
    ],
)
def test_cases_and_queries_are_found_outside_the_usual_files(repo, demo, place):
    path = write(repo / place, cases(1))
    queries = write(path.with_name("trigger_eval.json"), QUERIES)
    write(path.with_name("eval-baseline.json"), cases(1))
    assert (suite_for(demo, "cases"), suite_for(demo, "queries")) == (path, queries)
    assert load_cases(path, demo).warnings == [] and len(load_queries(queries, demo).items) == 1


def test_another_skills_suite_is_not_taken(repo, demo):
    other = make_skill(repo / "skills", "other")
    path = write(repo / "evals/evals.json", {"skill_name": "other", "evals": cases(1)})
    assert (suite_for(other, "cases"), suite_for(demo, "cases")) == (path, demo / "evals/evals.json")


def test_a_skills_other_test_data_is_no_suite(demo):
    write(demo / "tests/sample/prompt.md", "Hello")
    write(demo / "tests/test_cases.json", [{"prompt": "Hello", "tokens": 1}])
    assert suite_for(demo, "cases") == demo / "evals/evals.json"


def test_a_command_that_needs_a_file_of_the_skill_is_named(demo):
    write(demo / "scripts/a.js", "")
    assert "lacks it" in only_case(demo, assertions=["passes command 'node scripts/a.js'"]).warnings[0]


def test_a_second_suite_is_named(repo, demo):
    write(repo / "evals/demo/evals.json", cases(1))
    assert "holds more cases" in only_case(demo, assertions=["is polite"]).warnings[0]


def test_a_case_needs_no_id_and_no_more_than_an_expected_output(demo):
    [case] = only_case(demo, expected_output="Contains the total").items
    assert (case.id, case.assertions) == (
        "case-1",
        ("judge: The work is as this expects: Contains the total",),
    )


def test_a_named_scaffold_is_the_workspace(demo):
    write(demo / "templates/app/src/a.js", "")
    assert list(only_case(demo, scaffold="app", assertions=["x"]).items[0].files) == ["src/a.js"]
    assert '"scaffold" is not known' in only_case(demo, scaffold="gone", assertions=["x"]).warnings[0]


@pytest.mark.parametrize(
    ("grader", "passing", "failing"),
    [
        ({"type": "contains"}, {"value": "Total (a/b)"}, {"value": "total"}),
        ({"type": "not_contains"}, {"text": "yes or no"}, {"text": "Total"}),
        ({"type": "regex", "flags": "i"}, {"text": "total"}, {"text": "^total"}),
        ({"type": "output_not_contains"}, {"pattern": "^x|^y"}, {"pattern": "^x|^Total"}),
        ({"type": "regex"}, {"pattern": r"(?<d>\d)\k<d>[^]T"}, {"pattern": r"x\/ or contains T"}),
        ({"type": "regex", "pattern": r"\d"}, {"match": "count:2"}, {"match": "count:1"}),
        ({"type": "regex", "target": "files"}, {"pattern": "a.js"}, {"pattern": "given"}),
        ({"type": "file_exists", "exists": True}, {"path": "**/a.js"}, {"path": "given.js"}),
        ({"type": "file_matches_glob"}, {"glob": "src/**/*.{ts,js}"}, {"glob": "src/*.js"}),
        ({"type": "contains_phrase", "text": "It has a sum"}, {"phrase": "(a/b)"}, {"phrase": "a.b"}),
        ({"type": "not_contains_pattern", "text": "It has no sum"}, {"pattern": "5+"}, {"pattern": "4+"}),
        ({"type": "dir_exists"}, {"path": "src/deep"}, {"path": "given.js"}),
        ({"type": "dir_not_exists"}, {"path": "web"}, {"path": "**/deep"}),
        ({"type": "tool_used", "tool": "Bash"}, {"input_match": '"wc', "max": 1}, {"min": 0, "max": 0}),
        ({"type": "tool_order", "before": "Read"}, {"after": {"tool": "Bash"}}, {"after": "Read"}),
    ],
)
def test_graders_keep_their_meaning(demo, grader, passing, failing):
    files = {"src/deep/a.js": SavedFile(None), "given.js": SavedFile(None, given=True)}
    work = Work("44\nTotal (a/b)", "", [ToolCall("Read"), ToolCall("Bash", {"command": "wc"})], files)
    [case] = only_case(demo, assertions=[grader | passing, grader | failing]).items
    assert [result.passed for result in Grader(None).grade(work, case.assertions, {})] == [True, False]


@pytest.mark.parametrize(
    ("grader", "reason"),
    [
        ({"type": "max_lines", "max": 3, "description": "It is short"}, 'type "max_lines"'),
        ({"text": "It has a total", "pattern": "total"}, 'key "pattern"'),
        ({"type": "regex", "pattern": "(?<=a+)b"}, "for Python"),
        ({"type": "baseline", "baseline_file": "a.jsonl", "criteria": "No worse"}, 'type "baseline"'),
        ({"type": "not_contains", "text": "Does not leak the key"}, "may be a statement"),
        ({"type": "starts_with", "text": "Dear"}, 'type "starts_with"'),
        ({"type": "file_not_contains", "value": "x"}, 'no "path"'),
        ({"type": "file_not_exists", "path": "/tmp/x"}, "does not keep /tmp/x"),
        ({"type": "regex", "pattern": "x", "path": ".git/log"}, "does not keep .git/log"),
        ({"type": "regex", "pattern": "x", "arm": "without"}, '"arm" must be'),
        ({"type": "tool_used", "tool": "Bash", "max": 0}, '"min" is 1'),
    ],
)
def test_a_check_that_has_no_equal_leaves_its_case_unscored(demo, grader, reason):
    suite = only_case(demo, assertions=["contains 'x'", grader])
    assert not suite.items and reason in suite.skipped[0].reason


def plugin_case(repo, line_end="\n"):
    files = {
        "case.yaml": '---\nschema_version: "1.1"\nname: sum\ncontext:\n  add_dirs: [fixture]\nruns: 3\n',
        "prompt.md": "---\ntags: [smoke]\n---\nCount fixture/a.txt\n",
        "fixture/a.txt": "one two",
        "graders/total.md": "---\ntype: regex\nweight: 3\n---\n^words: 2\n",
        "graders/tone.md": "---\ntype: llm\n---\nContains no apology.\n",
        "graders/fired.md": "---\ntype: tool_used\ntool: Skill\n---\n",
    }
    for name, text in files.items():
        write(repo / "evals/sum" / name, text.replace("\n", line_end))
    return repo / "evals/sum"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_plugins_case_runs_with_its_weights_and_no_credit_for_loading(cli, agent, repo, demo, line_end):
    def work(request):
        assert [path.name for path in request.workspace.rglob("*.*")] == ["a.txt"]
        loads = [ToolCall("Skill", {"skill": "demo"})] if request.skills else []
        return says("words: 2" if loads else "4", calls=loads, activated=["demo"] if loads else [])

    agent.work = work
    plugin_case(repo, line_end)
    plan = " ".join(cli("functional", demo, "--dry-run").out.split())
    assert "^words: 2/ (weight 3)" in plan and "calls tool Skill (shown, not scored)" in plan
    assert "judge Going by the answer alone: Contains no apology." in plan and '"runs" is not applied' in plan
    [row] = cli("functional", demo, "--format=json").json["per_eval"]
    assert (row["eval_id"], row["with_skill"], row["without_skill"]) == ("sum", 1, 0.25)


def test_the_cases_of_several_skills_do_not_grade_one_of_them_unasked(cli, repo, demo):
    plugin_case(repo)
    make_skill(repo / "skills", "other")
    assert "for all the skills of a plugin" in " ".join(cli("functional", demo, "--dry-run").out.split())
    assert "functional: skipped" in cli("report", demo, "--dry-run").out


def test_a_checklist_is_weighed_and_its_task_gives_no_answer_away(demo):
    write(demo / "evals/one/task.md", '# A\n## User prompt\n"Count"\n## Expected behavior\nIt says 4.')
    checklist = [{"name": "Total", "description": "Says 4", "max_score": 80, "category": "INTENT"}]
    write(demo / "evals/one/criteria.json", {"type": "weighted_checklist", "checklist": checklist})
    [case] = load_cases(suite_for(demo, "cases"), demo).items
    assert (case.prompt, case.weights) == ("Count", {"judge: Total: Says 4": 80})


def test_a_strangers_commands_need_trust(cli, agent, repo, demo, tmp_path):
    ran = tmp_path / "ran"
    commands = [{"type": "command_succeeds", "command": line} for line in (f"touch {ran}", "exit 3")]
    listed = write(repo / "evals/demo/evals.json", [{"prompt": "Count", "assertions": commands}])
    folder = plugin_case(repo)
    write(folder / "go.sh", f"touch {ran}")
    write(folder / "case.yaml", "context:\n  scaffold_script: go.sh\n")
    for suite in (listed, folder):
        refused = cli("functional", demo, "--evals", suite)
        assert refused.code == 2 and "--allow-check-scripts" in refused.err
    assert not ran.exists() and not agent.requests
    allowed = cli("functional", demo, "--allow-check-scripts", "--format=json")
    assert allowed.json["per_eval"][0]["with_skill"] == 0.5 and ran.exists()


@pytest.mark.parametrize("added", ["../../../private", ".", "graders"])
def test_a_case_cannot_bring_in_what_is_outside_or_its_graders(repo, demo, tmp_path, added):
    write(tmp_path / "private/key", "secret")
    write(plugin_case(repo) / "case.yaml", f"context:\n  add_dirs: ['{added}']\n")
    with pytest.raises(SkillEvalError, match=r"leads out|graders|its own assertions"):
        load_cases(repo / "evals", demo)


def test_no_link_leads_out(repo, demo, tmp_path):
    outside = write(tmp_path / "private/evals.json", cases(1))
    prompt = plugin_case(repo) / "prompt.md"
    (repo / "evals/demo").symlink_to(outside.parent)
    prompt.unlink()
    prompt.symlink_to(outside)
    assert suite_for(demo, "cases") == repo / "evals"
    with pytest.raises(SkillEvalError, match="leaves its case"):
        load_cases(repo / "evals", demo)


@pytest.mark.parametrize(
    ("agent", "lacked"),
    [
        ("claude", "mcp__x__y WebFetch"),
        ("gemini", "mcp__x__y WebFetch"),
        ("codex", "Read mcp__x__y WebFetch Write"),
    ],
)
def test_a_tool_that_no_trial_has_is_named(agent, lacked):
    assertions = ("calls tool Read before mcp__x__y", "does not call tool WebFetch", "calls tool Write")
    case = Case("a", "Count", assertions)
    named = [line.split()[9] for line in missing_tool_warnings([case], agent)]
    assert named == [f"{tool}," for tool in lacked.split()]


def test_the_judge_is_told_that_a_sentence_is_a_ban(demo):
    graders = [{"type": "must_not", "text": "Uses var"}, {"type": "notes", "text": "Uses let"}]
    banned, plain = only_case(demo, assertions=graders).items[0].assertions
    assert '"must_not": Uses var' in banned and plain == "judge: Uses let"


def test_a_path_outside_the_workspace_is_named(demo):
    assert "never found" in only_case(demo, assertions=["file '/tmp/x' does not exist"]).warnings[0]


def test_a_scenario_brings_its_folders_and_its_setup(demo):
    folder = write(demo / "evals/one/task.md", "Count").parent
    write(folder / "criteria.json", {"checklist": [{"name": "Total"}]})
    write(folder / "app/a.txt", "a")
    script = write(folder / "start.sh", "true")
    fixture = {"type": "directory", "path": "./app", "installPath": "src"}
    write(folder / "scenario.json", {"fixtures": {"app": fixture}, "setup": ["./start.sh"]})
    [case] = load_cases(folder, demo).items
    assert (list(case.files), case.world.scaffold_script) == (["src/a.txt"], script)
    write(folder / "scenario.json", {"fixtures": {"app": {"type": "commit", "ref": "main"}}})
    assert 'fixture "app"' in load_cases(folder, demo).skipped[0].reason


def test_loading_the_skill_earns_no_score_in_any_spelling(demo):
    [case] = only_case(demo, assertions=["contains 'x'", {"type": "tool_used", "tool": "skill"}]).items
    assert case.weights == {"calls tool skill": 0}


def test_keys_and_types_are_read_in_any_case(repo, demo):
    folder = plugin_case(repo)
    write(folder / "graders/made.md", "---\ntype: file_exists\npath: a.md\n---\nA note.\n")
    clean = load_cases(folder, demo)
    for path in (*folder.glob("*.*"), *folder.glob("graders/*")):
        typed = re.sub(r"(?m)^ *\w+:|type: \w+", lambda key: key[0].upper(), path.read_text())
        write(path, re.sub(r"TYPE: \w+", lambda line: line[0].upper(), typed))
    assert load_cases(folder, demo) == clean
    listed = write(repo / "evals/demo.eval.json", {"Skill_Name": "demo", "Evals": cases(1)})
    assert suite_for(demo, "cases") == listed


@pytest.mark.parametrize("kind", ["type: llm_rubric\n", "type: quality\n", ""])
def test_a_graders_body_is_not_lost_to_its_description(repo, demo, kind):
    write(plugin_case(repo) / "graders/tone.md", f"---\n{kind}description: Tone\n---\nIt is polite.\n")
    assert "judge: It is polite. Tone" in load_cases(repo / "evals", demo).items[0].assertions


@pytest.mark.parametrize(("mock", "is_scored"), [("tracker/get.md", False), ("server.py", True)])
def test_a_case_in_a_group_is_not_scored_without_its_suites_mocks(repo, demo, mock, is_scored):
    (repo / "evals/group").mkdir(parents=True)
    plugin_case(repo).rename(repo / "evals/group/sum")
    write(repo / "evals/mocks" / mock, "open")
    assert bool(load_cases(repo / "evals", demo).items) == is_scored


@pytest.mark.parametrize("others", [[], ["other"]])
def test_a_plugin_may_name_its_suites_folder(repo, demo, others):
    for name in others:
        make_skill(repo / "skills", name)
    (repo / "qa").mkdir()
    home = plugin_case(repo).parent.rename(repo / "qa/cases")
    for name, found in (("qa/cases", home), ("qa/../qa/cases", demo / "evals/evals.json")):
        write(repo / ".claude-plugin/plugin.json", {"name": "kit", "experimental": {"evals": name}})
        assert suite_for(demo, "cases", or_its_plugins=True) == found


def test_queries_with_a_note_on_the_answer_are_not_run_as_cases(demo):
    write(demo / "evals/eval_queries.json", [QUERIES[0] | {"expected_output": "The skill loads"}])
    assert not suite_for(demo, "cases").exists()


@pytest.mark.parametrize("alone", [False, True])
def test_a_question_is_judged_on_its_behaviours_and_its_ground_truth(demo, alone):
    case = {"question": "Count", "ground_truth": "It says 4", "expected_behavior": ["Runs wc"]}
    path = write(demo / "evals/cases.json", case if alone else [case])
    suite = load_cases(suite_for(demo, "cases"), demo)
    assert (suite.path, suite.warnings) == (path, [])
    assert suite.items[0].assertions == ("judge: Runs wc", "judge: The work is as this expects: It says 4")


def test_a_ground_truth_that_is_not_graded_is_named(demo):
    for fields in (
        {"ground_truth": "4", "assertions": ["x"]},
        {"ground_truth": [4], "expected_behavior": "x"},
    ):
        assert '"ground_truth" is not known' in only_case(demo, **fields).warnings[0]


def test_a_check_may_hold_the_blanks_of_its_verdict(demo):
    check = {"text": "It is polite", "passed": False, "evidence": ""}
    assert only_case(demo, assertions=[check]).items[0].assertions == ("It is polite",)


@pytest.mark.parametrize(
    ("statement", "is_named"),
    [
        ("The agent read demo/SKILL.md before it answered", True),
        ("Does not load the demo skill", True),
        ("The skill is triggered", True),
        ("Reads the input before it writes SKILL.md", False),
        ("Reads the skill-list.txt that it was given", False),
    ],
)
def test_a_statement_on_loading_is_named_since_the_judge_cannot_see_it(demo, statement, is_named):
    assert bool(only_case(demo, expected_behavior=[statement]).warnings) == is_named


def test_queries_may_stand_in_two_lists(demo):
    write(
        demo / "evals/triggers.json",
        {"should_trigger": ["Count"], "should_not_trigger": [{"prompt": "Sing"}]},
    )
    suite = load_queries(suite_for(demo, "queries"), demo)
    assert [(query.text, query.should_trigger) for query in suite.items] == [("Count", True), ("Sing", False)]
    assert not suite.warnings
