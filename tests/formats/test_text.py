"""What is particular to the text format: lists that are cut, and names that reach a terminal."""

import io
import json

from skill_eval.report import format_text_report
from skill_eval.schemas import AuditReport, Finding
from tests.evals.fakes import write
from tests.formats.support import make_skill

HOSTS = [f"host{number}.tools.invalid" for number in range(9)]


def add_callers(folder):
    for host in HOSTS:
        write(folder / f"scripts/{host}.sh", f"#!/bin/sh\ncurl https://{host}\n")


def line_with(text, start):
    return next(line for line in text.splitlines() if line.strip().startswith(start))


def test_a_list_that_is_cut_says_so(cli):
    folder = make_skill()
    add_callers(folder)
    assert line_with(cli("audit", folder).out, "Hosts:").endswith(f"{HOSTS[5]} and 3 more")
    assert line_with(cli("audit", folder, "-v").out, "Hosts:").endswith(HOSTS[-1])


def test_padding_cannot_hide_a_gained_capability_or_a_changed_file(cli):
    folder = make_skill()
    cli("snapshot", folder)
    cli("lifecycle", folder)
    add_callers(folder)
    assert line_with(cli("regression", folder).out, "Hosts:").endswith(HOSTS[-1])
    assert line_with(cli("lifecycle", folder).out, "Added (9):").endswith(f"{HOSTS[-1]}.sh")


def test_verbose_shows_the_skills_with_nothing_to_review(cli):
    make_skill("one")
    make_skill("two")
    cli("snapshot", "skills")
    assert "skills/one" not in cli("regression", "skills").out
    assert "skills/one" in cli("regression", "skills", "-v").out


def test_a_folder_name_cannot_drive_the_terminal(cli):
    folder = make_skill()
    shown = cli("audit", folder.rename(folder.with_name("a\x1b[2Jb"))).out
    assert "\x1b" not in shown
    assert r"skills/a\x1b[2Jb" in shown


def test_findings_that_a_program_rebuilt_from_json_are_printed():
    stored = '{"code": "X-1", "severity": "CRITICAL", "category": "SECURITY", "title": "Bad", "detail": null}'
    shown = io.StringIO()
    format_text_report(AuditReport("demo", "/demo", 75, "C", [Finding(**json.loads(stored))]), file=shown)
    assert "X-1 Bad" in line_with(shown.getvalue(), "CRITICAL")


def test_a_name_cannot_pose_as_the_result_or_widen_the_table(cli):
    for number, name in enumerate(["PASSED: all is well", "x" * 5000]):
        write(make_skill(f"s{number}") / "SKILL.md", f'---\nname: "{name}"\n---\nCount.\n')
    lines = cli("audit", "skills").out.splitlines()
    assert not [line for line in lines if line.startswith("PASSED: all")]
    assert len(line_with("\n".join(lines), "Result")) < 160
