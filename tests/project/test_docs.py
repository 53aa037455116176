"""The manual stays short, its links lead somewhere, and its commands exist."""

import re
import shlex

import pytest

from skill_eval.cli import build_parser
from tests.formats.support import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*MANUAL, ROOT / "README.md", ROOT / "AGENTS.md", ROOT / "SKILL.md"]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", read(page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_the_manual_has_at_most_20000_words():
    assert 0 < sum(len(read(page).split()) for page in MANUAL) <= 20_000


def test_the_readme_links_to_every_page():
    assert set(MANUAL) <= {path for path, _ in links(ROOT / "README.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_pages_that_the_code_names_exist():
    folders = ("skill_eval", "contractbench_inspect", "benchmarks", "ci", "tools")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", read(path))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_commands_that_are_shown_without_output_parse():
    blocks = [block for page in MANUAL for kind, block in FENCED.findall(read(page)) if kind == "sh"]
    commands = re.findall(r"(?m)^skill-eval (.*)", "".join(blocks))
    assert commands
    for command in commands:
        words = shlex.split(re.sub(r"\s#.*", "", command))
        assert build_parser(words[:1]).parse_args(words).command == words[0]
