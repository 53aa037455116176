"""The project as an Agent Skill."""

import re
import shlex
import shutil

import pytest

from skill_eval.cli import build_parser
from tests.formats.support import ROOT
from tools import generate

PAGES = ("SKILL.md", "references/security-checklist.md")


@pytest.mark.parametrize("files", [generate.reference_pages, generate.schema_files])
def test_generated_files_are_current(files):
    stale = [name for name, text in files() if (ROOT / name).read_text(encoding="utf-8") != text]
    assert stale == [], "Run `python -m tools.generate`."


def check_grade_a(report):
    assert [found for found in report["findings"] if found["severity"] != "INFO"] == []
    assert (report["grade"], report["suppressed"], report["coverage"]["complete"]) == ("A", [], True)


def test_the_repository_audits_itself_at_a(cli, project):
    report = cli("audit", project, "--no-config", "--format=json").json
    led_to = [path for path in report["coverage"]["read"] if "/" in path]
    assert led_to == ["references/security-checklist.md"], "A word of SKILL.md now names a file or a folder."
    check_grade_a(report)


@pytest.fixture
def installed_skill(tmp_path):
    """What docs/ci.md says to copy. The rest of the repository holds attack examples."""
    folder = tmp_path / "skill-eval"
    shutil.copytree(ROOT / "references", folder / "references")
    shutil.copy(ROOT / "SKILL.md", folder)
    return folder


def test_every_page_of_the_skill_is_clean(cli, installed_skill):
    report = cli("audit", installed_skill, "--include-all", "--no-config", "--format=json").json
    check_grade_a(report)
    assert len(report["coverage"]["read"]) == 4


@pytest.mark.parametrize("page", PAGES)
def test_every_command_on_a_page_parses(page):
    commands = re.findall(r"`skill-eval ([a-z][^`]*)`", (ROOT / page).read_text(encoding="utf-8"))
    assert commands
    for words in map(shlex.split, commands):
        assert build_parser(words[:1]).parse_args(words).command == words[0]


@pytest.mark.parametrize("command", ["functional", "trigger"])
def test_its_own_evals_load_with_no_warning(cli, installed_skill, command):
    shutil.copytree(ROOT / "evals", installed_skill / "evals")
    ran = cli(command, installed_skill, "--dry-run")
    assert ran.code == 0
    assert not re.search(r"warning|error|refused", ran.out + ran.err, re.IGNORECASE)


def test_the_sample_skills_have_what_the_evals_expect(cli):
    def codes(name, *flags):
        report = cli("audit", ROOT / "evals/files" / name, "--format=json", *flags).json
        return [finding["code"] for finding in report["findings"]]

    assert codes("tidy-csv") == codes("quiet-notes") == []
    assert codes("disk-report") == codes("quiet-notes", "--no-config") == ["PERM-001"]
