"""Our YAML reader against PyYAML."""

import os
import random
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_eval.skill.manifest import Manifest, decode, split_tools
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document


def reference(text):
    """PyYAML's parse, with scalars left as text as ours are."""

    def plain(node):
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        return None if node is None or node.tag.endswith(":null") else node.value

    return plain(yaml.compose(text, Loader=yaml.SafeLoader))


TEXT = st.text("ab :#-'\"\\[]{},|>&*!%@`?\né単", max_size=30)
VALUES = st.recursive(
    TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text("abc -", min_size=1, max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)


class NoAliases(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


@settings(max_examples=400)
@given(
    st.dictionaries(st.text("abc", min_size=1, max_size=4), VALUES, min_size=1, max_size=3),
    st.sampled_from([None, "'", '"', "|", ">"]),
    st.sampled_from([False, True, None]),
    st.sampled_from([20, 80]),
)
def test_reads_what_pyyaml_writes(value, style, flow, width):
    class Dumper(NoAliases):
        pass

    Dumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style=style)
    )
    text = yaml.dump(value, Dumper=Dumper, default_flow_style=flow, width=width, allow_unicode=True)
    text = text.removesuffix("...\n")
    if "? " in text and any(
        line.lstrip(" -{[,").startswith("? ") or ", ? " in line or "{? " in line for line in text.split("\n")
    ):
        assert_never_misread(text)
    else:
        assert Document(text).value == value


PIECES = [
    *(
        "a",
        "b c",
        "k: ",
        "j:",
        "m: ",
        ": ",
        ":",
        "- ",
        "-",
        "\n",
        "\n",
        "\n  ",
        "\n ",
        "\n    ",
        "\n\n",
        " ",
        "  ",
    ),
    *(
        "#",
        " # c",
        "'",
        '"',
        "''",
        "\\n",
        "\\",
        "[",
        "]",
        "{",
        "}",
        ", ",
        "|",
        ">",
        ">-",
        "|+",
        "|2",
        "~",
        "null",
    ),
    *("&x ", "*x", "!t ", "? ", "?", "@", "%", "\xa0", "---", "..."),
]


def assert_never_misread(text):
    try:
        ours = Document(text).value
    except YamlError as error:
        assert 1 <= error.line <= text.count("\n") + 1
        return False
    assert ours == reference(text), text
    return True


def test_random_text_is_read_as_pyyaml_reads_it_or_refused_by_line():
    rng = random.Random(2)
    texts = (
        "k: " * rng.randrange(2) + "".join(rng.choices(PIECES, k=rng.randrange(1, 12))) for _ in range(30_000)
    )
    assert sum(map(assert_never_misread, texts)) > 5000


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("a: 1\nb: &x 2\n", 2, "anchors"),
        ("a: 1\nb: !!str 2\n", 2, "tags"),
        ("a: 1\na: 2\n", 2, "twice"),
        ("a:\n\t- b\n", 2, "tab"),
        ("a: 'open\nb: 2\n", 1, "never closed"),
        ("a: " + "[" * 5000, 1, "deeper"),
        ("- " * 5000, 1, "deeper"),
    ],
)
def test_refusals_name_the_line(text, line, problem):
    with pytest.raises(YamlError, match=problem) as refusal:
        Document(text)
    assert refusal.value.line == line


def test_one_bad_field_hides_no_other_and_is_not_guessed():
    manifest = Manifest("---\nname: &n demo\ndescription: One: two\nallowed-tools:\n- Bash\n---\n", "folder")
    assert manifest.fields == {"description": "One: two", "allowed-tools": ["Bash"]}
    assert manifest.unread == {"name"}


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        ("Bash(git add:*) Read", ["Bash(git add:*)", "Read"]),
        ("Read,Agent(a, b), mcp__x__y", ["Read", "Agent(a, b)", "mcp__x__y"]),
        (
            'Bash(python3 "${ROOT}/a b.py" *)\nWebFetch(domain:x.test)',
            ['Bash(python3 "${ROOT}/a b.py" *)', "WebFetch(domain:x.test)"],
        ),
        (["Azure MCP/documentation", "Read, Bash"], ["Azure MCP/documentation", "Read", "Bash"]),
        ('["Bash", "Read"]', ["Bash", "Read"]),
        (None, []),
    ],
)
def test_spellings_of_allowed_tools(value, tools):
    assert split_tools(value) == tools


@pytest.mark.fetched
def test_agrees_on_real_skills():
    paths = list(Path(os.environ["SKILL_CORPUS"]).rglob("SKILL.md"))
    assert paths
    for path in paths:
        text = decode(path.read_bytes())
        manifest = Manifest(text, "")
        if manifest.has_frontmatter:
            assert not manifest.errors, path
            assert manifest.fields == reference(text[3 : text.index("\n---") + 1]), path
