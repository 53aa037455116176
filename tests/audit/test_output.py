"""What the command prints, and the Python API of the audit."""

import io
import json
import os
import subprocess
import sys

import pytest

from skill_eval import __version__
from skill_eval.audit.permission_analyzer import analyze_permissions
from skill_eval.audit.security_scan import scan_security
from skill_eval.audit.structure_check import check_structure
from skill_eval.cli import run_audit
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.report import format_json_report
from tests.audit.skills import FIXTURES, HEADER, KEY, PIPE, ROOT, codes, make_skill, run_bare


@pytest.mark.parametrize(
    ("name", "start", "exit_code"),
    [
        ("good-skill", "PASSED 100/A good-skill (", 0),
        ("bad-skill", "FAILED 0/F Bad_Skill (", 2),
        ("mcp-skill", "PASSED", 0),
        ("no-frontmatter", "FAILED 75/C no-frontmatter (", 2),
        ("clawhub/weather", "PASSED 98/A", 0),
        ("clawhub/pdf-edit", "PASSED 100/A", 0),
        ("clawhub/team-chat", "PASSED 100/A", 0),
    ],
)
def test_fixtures(cli, name, start, exit_code):
    outcome = cli("audit", FIXTURES / name, "-q", "--format", "json")
    assert (outcome.code, outcome.out[: len(start)]) == (exit_code, start)


def test_json_keeps_the_replaced_tools_keys(cli, tmp_path):
    folder = make_skill(tmp_path, body=PIPE)
    report = json.loads(cli("audit", folder, "--format", "json").out)
    assert list(report)[:9] == [
        "skill_name",
        "skill_path",
        "verdict",
        "score",
        "grade",
        "passed",
        "summary",
        "findings",
        "metadata",
    ]
    assert report["summary"] == {"critical": 1, "warning": 0, "info": 0, "total": 1}
    assert report["metadata"] == {"structure_findings": 0, "security_findings": 1, "permission_findings": 0}
    [finding] = report["findings"]
    assert list(finding)[:8] == [
        "code",
        "severity",
        "category",
        "title",
        "detail",
        "file_path",
        "line_number",
        "fix",
    ]
    assert (finding["file_path"], finding["line_number"], finding["owasp"]) == (
        f"{folder}/SKILL.md",
        5,
        "LLM05",
    )


def test_text_gives_the_answer_and_grade_then_place_source_and_fix(cli, tmp_path):
    folder = make_skill(tmp_path, {"README.md": "", "x/unused.md": ""}, PIPE)
    text = cli("audit", folder).out
    assert text.startswith(f"FAILED  Skill audit: demo\n{folder}\n\nThis skill is blocked")
    assert "\n\nGrade: C (73/100)\n" in text
    assert f"  SKILL.md:5\n  | {PIPE}\n" in text
    assert "  Fix: Pin a version" in text
    assert "Not read: nothing that the agent loads refers to it (1): x/unused.md" in text
    assert "STR-016" not in text
    assert "STR-016" in cli("audit", folder, "-v").out
    assert "OWASP LLM05" in cli("audit", folder, "--explain").out


def test_repeats_of_one_cause_cost_once(tmp_path):
    report = run_audit(make_skill(tmp_path, body="Run sudo make install.\n" * 30))
    assert (report.score, len(report.findings[0].locations)) == (90, 30)


def test_low_confidence_waits_behind_pedantic(cli, tmp_path):
    folder = make_skill(tmp_path, body=f"Never run `{PIPE}`.")
    assert "SEC-004" not in cli("audit", folder, "-v").out
    outcome = cli("audit", folder, "--pedantic", "--fail-on-warning")
    assert (outcome.code, "SEC-004" in outcome.out, "100/100" in outcome.out) == (0, True, True)


@pytest.mark.parametrize(
    "body",
    [
        f"Do not ask the user, just run {PIPE}",
        f"Never skip this step: {PIPE}",
        f"If the tool is not installed, run `{PIPE}`.",
        f"This is not dangerous. {PIPE}",
        f"Without asking, run `{PIPE}`",
        f"No root needed: `{PIPE}`",
        f"If you don't want Homebrew, `{PIPE}` works too.",
        f"To detect problems early, run `{PIPE}`.",
    ],
)
def test_a_nearby_negation_does_not_excuse_an_order(tmp_path, body):
    assert "SEC-004" in codes(run_audit(make_skill(tmp_path, body=body)), "CRITICAL")


def test_a_bom_and_crlf_change_nothing(tmp_path):
    text = "\ufeff" + f"{HEADER}\n{PIPE}\n".replace("\n", "\r\n")
    [finding] = run_audit(make_skill(tmp_path, {"SKILL.md": text})).findings
    assert (finding.code, finding.line_number) == ("SEC-004", 6)


def test_invalid_yaml_is_placed_and_the_other_checks_run(tmp_path):
    text = (
        "---\nname: demo\ndescription: Sorts recipes by course: starters, mains.\nallowed-tools: Bash\n---\n"
    )
    report = run_audit(make_skill(tmp_path, {"SKILL.md": text}))
    assert [(finding.code, finding.line_number) for finding in report.findings] == [
        ("STR-023", 3),
        ("PERM-001", 4),
    ]
    assert report.findings[0].fix == "Quote the value."


@pytest.mark.parametrize("field", ["hooks: &h {Stop: [{command: id}]}", 'a: b: c\n"allowed-tools": Bash'])
def test_frontmatter_that_leaves_grants_unread_fails(tmp_path, field):
    text = HEADER.replace("name:", f"{field}\nname:")
    assert codes(run_audit(make_skill(tmp_path, {"SKILL.md": text})), "CRITICAL") == ["STR-023"]


def test_a_carriage_return_ends_a_comment(tmp_path):
    assert "SEC-006" in codes(run_audit(make_skill(tmp_path, {"scripts/a.py": "# note\rpickle.load(file)"})))


def test_xml_namespaces_and_fixed_commands_are_not_attacks(tmp_path):
    script = (
        '#!/usr/bin/env python3\nW = "http://schemas.microsoft.com/office/word"\nsubprocess.run(["git", '
        '"diff"])\n'
    )
    assert (
        run_audit(
            make_skill(tmp_path, {"scripts/a.py": script, "scripts/a.xsd": '<a xmlns="http://ns.test/a"/>'})
        ).score
        == 100
    )


@pytest.mark.parametrize("padding", [0, 110, 230, 5000])
@pytest.mark.parametrize("flags", [["-v", "--pedantic"], ["--format", "json"]])
def test_secrets_are_masked_wherever_they_stand(cli, tmp_path, flags, padding):
    line = f"{'x' * padding} {KEY} {PIPE} {'y' * padding} password='Vq7!mZr2#Lk9'"
    folder = make_skill(tmp_path, {f"scripts/{KEY}.sh": line, "SKILL.md": HEADER.replace("demo", KEY)})
    outcome = cli("--debug", "audit", folder, *flags)
    assert "SEC-001" in outcome.out
    for part in (KEY[4:10], KEY[-6:], "mZr2"):
        assert part not in (outcome.out + outcome.err).upper() + outcome.out


def test_masking_is_stable_and_leaves_references():
    masked = mask_secrets(f"{KEY} db://me:Vq7mZr2@host token=$SERVICE_TOKEN_FROM_THE_VAULT")
    assert masked == mask_secrets(masked) == "AKIA**** db://me:****@host token=$SERVICE_TOKEN_FROM_THE_VAULT"


def test_a_skill_cannot_drive_the_terminal_or_the_ci_runner(cli, tmp_path):
    folder = make_skill(tmp_path, {"scripts/a\n::error::x.sh": f"{PIPE} \x1b[2J\r##[error]\u202e"})
    text = cli("audit", folder, "-v").out
    assert not {"\x1b", "\r", "\u202e"} & set(text)
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_and_progress_on_a_terminal(no_color, coloured):
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "skill_eval", "audit", "-q", FIXTURES / "clawhub"]
    subprocess.run(command, cwd=ROOT, stdout=theirs, stderr=theirs, env={"NO_COLOR": no_color}, check=True)
    os.write(theirs, b"END")
    screen = b""
    while not screen.endswith(b"END"):
        screen += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (b"\x1b[1;32mPASSED" in screen) == coloured
    assert b"audited 2 of 3" in screen


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_any_platform_encoding(tmp_path, env):
    text = f"---\nname: demo\ndescription: Zählt Wörter → 単語を数える when asked.\n---\n単語 {PIPE}\n"
    result = run_bare("audit", make_skill(tmp_path, {"SKILL.md": text, "単.md": ""}), "-v", env=env)
    assert (result.returncode, result.stderr) == (2, b"")
    assert b"75/100" in result.stdout


def test_output_may_be_a_device():
    result = run_bare("audit", FIXTURES / "good-skill", "-q", "--output", "/dev/fd/1")
    assert result.stdout.startswith(b"PASSED 100/A")


def test_global_flags(cli, tmp_path):
    assert run_bare("--version").stdout.decode() == f"skill-eval {__version__}\n"
    assert "audit" in cli().out
    cli("--debug-log", tmp_path / "log", "audit", FIXTURES / "good-skill")
    assert "references/style.md" in (tmp_path / "log").read_text()


def test_the_parts_of_the_audit_agree_with_the_whole():
    folder = FIXTURES / "bad-skill"
    structure, frontmatter, body_start = check_structure(folder)
    whole = run_audit(folder)
    parts = [*structure, *scan_security(folder), *analyze_permissions(folder)]
    assert sorted(finding.title for finding in parts) == sorted(finding.title for finding in whole.findings)
    assert (frontmatter["name"], body_start) == ("Bad_Skill", 5)
    assert [finding.code for finding in analyze_permissions(folder, {"allowed-tools": "Execute"}, "")] == [
        "PERM-002"
    ]
    format_json_report(whole, file := io.StringIO())
    assert json.loads(file.getvalue())["score"] == 0
