import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_eval.agents.protocol import ToolCall
from skill_eval.grading import grade_output, regex
from skill_eval.grading.grader import Grader
from skill_eval.grading.language import parse
from skill_eval.grading.mistakes import find_mistake
from skill_eval.grading.work import GradingError, SavedFile, Work


def no_judge(question):
    raise AssertionError(f"sent to the judge: {question.assertions}")


@pytest.fixture
def work(tmp_path):
    contents = {
        "in.txt": "kept",
        "out/a.json": '\ufeff{"n": 4}',
        "out/b.json": "oops\r\n",
        "my notes.md": "# Hi",
    }
    files = {"link": SavedFile(None)}
    for name, text in contents.items():
        files[name] = SavedFile(hashlib.sha256(text.encode()).hexdigest(), written=name != "in.txt")
        (tmp_path / files[name].digest).write_bytes(text.encode())
    calls = [
        ToolCall("run_shell_command", {"command": 'git commit -m "x"'}),
        ToolCall("Read", {"path": "in.txt"}),
    ]
    return Work("the answer", "the task", calls, files, tmp_path)


@pytest.mark.parametrize(
    ("assertion", "passes", "fails"),
    [
        ("contains 'Four'", "FOUR words", "five"),
        ('  CONTAINS  "it\'s" ', "it's so", "its so"),
        ("contains \u201cfour\u201d", "four", "five"),
        ("contains four words", "Four words", "four"),
        ("does not contain 'sorry'", "fine", "Sorry"),
        ("starts with words", "\n Words: 4", "4 words"),
        ("ends with '.'", "Done.\n", "Done"),
        ("is valid JSON", ' {"a": 1}\n', "```json\n{}\n```"),
        ("output is valid json", "[]", "NaN"),
        ("has at least 3 lines", "a\n\nb", "a\nb\n"),
        ("has at least 1 line", "a", ""),
        (r"matches regex /N: \d+/", "N: 4", "n: 4"),
        ("matches pattern /^b$/im", "a\nB\nc", "abc"),
        ("matches regex /cat or dog/", "cat or dog", "cat"),
        ("contains 'tea or coffee'", "tea or coffee", "tea"),
        ("contains 'a or contains b'", "a or contains b", "b"),
        ("contains 'a' or is valid JSON OR ends with z", "fizz", "bob"),
        (r"contains 'none' or matches regex /\D+X/", "aX", "1x"),
    ],
)
def test_checks_on_the_answer(assertion, passes, fails):
    graded = [Grader(no_judge).grade(Work(text), [assertion], {})[0].passed for text in (passes, fails)]
    assert graded == [True, False]


@pytest.mark.parametrize(
    ("assertion", "expected"),
    [
        ("file 'my notes.md' exists", True),
        ("file ./in.txt exists", True),
        ("file 'out' exists", True),
        ("file 'out/c.json' exists", False),
        ("file '*.csv' does not exist", True),
        ("file '*.md' does not exist", False),
        ("file 'in.txt' is unchanged", True),
        ("file 'my notes.md' is unchanged", False),
        ("file 'gone.txt' is unchanged", False),
        ("file 'out/a.json' is valid JSON", True),
        ("file 'out/*.json' matches regex /^oops$/", True),
        ("file 'out/*.json' does not contain 'oops'", False),
        ("file 'gone.txt' does not contain 'oops'", False),
        ("file 'in.txt' contains 'answer'", False),
        ("file 'gone.txt' exists or file 'in.txt' contains kept", True),
        ("calls tool Bash", True),
        ("calls tool bash with 'commit -m \"x\"'", True),
        ("calls tool Read with 'commit'", False),
        ("does not call tool Bash with 'push'", True),
        ("does not call tool read_file", False),
    ],
)
def test_checks_on_files_and_tools(work, assertion, expected):
    assert Grader(no_judge).grade(work, [assertion], {})[0].passed is expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import sys; assert sys.stdin.read() == 'the answer' and open('in.txt').read() == 'kept'", True),
        ("import os; assert 'SOME_API_KEY' not in os.environ", True),
        ("raise SystemExit('the total is wrong')", False),
    ],
)
def test_check_scripts(work, tmp_path, monkeypatch, source, expected):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    (tmp_path / "check.py").write_text(source)
    grader = Grader(no_judge, scripts={"check.py": tmp_path / "check.py"})
    (result,) = grader.grade(work, ["passes script check.py"], {})
    assert (result.passed, result.method) == (expected, "script")
    assert expected or result.evidence == "the total is wrong"


@pytest.mark.parametrize(
    ("source", "timeout", "said"), [("exit 3", 30, "exited with 3"), ("sleep 30", 0.2, "did not end")]
)
def test_a_broken_check_script_is_an_error(work, tmp_path, source, timeout, said):
    (tmp_path / "check.sh").write_text(source)
    grader = Grader(no_judge, scripts={"check.sh": tmp_path / "check.sh"}, timeout=timeout)
    with pytest.raises(GradingError, match=said):
        grader.grade(work, ["passes script check.sh"], {})


@pytest.mark.parametrize("source", ["import no_such_library", "assert totl == 4", "def check(:"])
def test_a_slip_in_a_python_script_is_an_error_and_in_the_agents_code_a_failure(work, tmp_path, source):
    (tmp_path / "slip.py").write_text(source)
    (tmp_path / "check.py").write_text("import slip")
    grader = Grader(no_judge, scripts={name: tmp_path / name for name in ("slip.py", "check.py")})
    with pytest.raises(GradingError, match="Error"):
        grader.grade(work, ["passes script slip.py"], {})
    assert not grader.grade(work, ["passes script check.py"], {})[0].passed


def test_a_runaway_regex_is_an_error(monkeypatch):
    monkeypatch.setattr(regex, "LIMIT_SECONDS", 0.3)
    with pytest.raises(GradingError, match="did not finish"):
        Grader(no_judge).grade(Work("a" * 99 + "!"), ["matches regex /(a+)+$/"], {})


def test_grade_output():
    results, rate = grade_output("words: 4", ["contains '4'", "matches regex /(/"])
    assert [result.passed for result in results] == [True, False] and rate == 0.5
    assert grade_output("anything", []) == ([], 0)


@pytest.mark.parametrize(
    ("assertion", "said"),
    [
        ("contians 'x'", "contains 'X'"),
        ("output should contain 'x'", "contains 'X'"),
        ("doesn't contain 'x'", "does not contain 'X'"),
        ("does not contains x", "does not contain 'X'"),
        ("start with 'x'", "starts with 'X'"),
        ("is valid JSON.", "is valid JSON"),
        ("has at least five lines", "has at least N lines"),
        (r"matches regex \d+", "matches regex /R/"),
        ("matches /x/", "matches regex /R/"),
        ("file 'a.txt' exist", "file 'PATH' exists"),
        ("file 'a.txt' contain 'x'", "file 'PATH' contains 'X'"),
        ("call tool Bash", "calls tool NAME"),
        ("matches regex /(/", "always fails"),
        ("does not contain 'a' or 'b'", "Repeat the keyword"),
        ("contains 'a' and contains 'b'", "two assertions"),
        ("contains 'a", "closing quote"),
        ("Contains a summary of the changes", "exact text"),
    ],
)
def test_mistakes_are_pointed_out(assertion, said):
    assert said in find_mistake(assertion)


@pytest.mark.parametrize(
    "sentence",
    [
        "the answer is one short line",
        "The output includes a chart of the top three months",
        "file names are sorted",
        "has at least 3 sections on safety",
        "matches the tone of the request",
        "is polite or contains an apology",
    ],
)
def test_sentences_go_to_the_judge_without_remark(sentence):
    assert parse(sentence) == [] and find_mistake(sentence) is None


PIECES = [
    "contains ",
    "file ",
    "a.txt ",
    " or ",
    "'",
    '"',
    "matches regex /",
    "/",
    "(",
    "calls tool ",
    "with ",
    "x",
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_assertion_is_graded_or_left_to_the_judge(assertion):
    assert find_mistake(assertion) != ""
    if parse(assertion):
        assert Grader(no_judge).grade(Work("x"), [assertion], {})[0].evidence
