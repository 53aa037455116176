"""Skills offered with -T skills=."""

import pytest
from inspect_ai.log import resolve_sample_attachments

pytest.importorskip("inspect_ai")

from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.errors import SetupError
from contractbench_inspect.skills import read_skills
from tests.contractbench.support import play, require, score_of, tool_outputs

SKILL = "---\nname: careful\ndescription: Keeps bytes exact.\nversion: 2\n---\n\nSee notes/bytes.md.\n"


def write_skill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def test_a_skill_that_the_agent_clis_load_is_offered(tmp_path):
    require("bwrap")
    description = "Keeps bytes exact. Use when: asked. " + "More. " * 200
    text = SKILL.replace("Keeps bytes exact.", description).replace("version: 2", "argument-hint: [a] [b]")
    folder = write_skill(tmp_path / "any-name", {"SKILL.md": text.replace("careful", "Careful_One")})
    assert read_skills([str(folder)])[0].definition.description == description.strip()
    task = contractbench(suite="practice", tasks="sign-raw-body", sandbox="bwrap", skills=str(folder))
    episode = play(task, {"loads": ("sign-raw-body", [("skill", {"command": "careful-one"})])})["loads"]
    offered = next(
        event.tools for event in resolve_sample_attachments(episode, "full").events if event.event == "model"
    )
    assert any(description.strip() in tool.description for tool in offered)
    assert "See notes/bytes.md." in tool_outputs(episode)[0]


def test_a_skill_is_offered_without_its_evals_and_the_score_says_whether_it_was_loaded(tmp_path):
    require("bwrap")
    files = {"SKILL.md": SKILL, "notes/bytes.md": "n", "evals/evals.json": "answers", ".env": "key"}
    folder = write_skill(tmp_path / "any-name", files)
    (tmp_path / "private").write_text("private")
    (folder / "outside").symlink_to(tmp_path / "private")
    (folder / "notes/answers").symlink_to(folder / "evals/evals.json")
    task = contractbench(suite="practice", tasks="sign-raw-body", sandbox="bwrap", skills=str(folder))
    steps = {
        "loads": [("skill", {"command": "careful"}), "cd /root/skills; find . ! -type d | sort"],
        "ignores": [],
        "misnames": [("skill", {"command": "other"})],
    }
    episodes = play(task, {scene: ("sign-raw-body", steps[scene]) for scene in steps})
    loaded = {scene: score_of(episode).metadata["skills_loaded"] for scene, episode in episodes.items()}
    assert loaded == {"loads": ["careful"], "ignores": [], "misnames": []}
    instructions, listing, _ = tool_outputs(episodes["loads"])
    assert "See notes/bytes.md." in instructions
    assert listing.split() == ["./careful/SKILL.md", "./careful/notes/bytes.md"]
    assert [skill["name"] for skill in task.metadata["skills"]] == ["careful"]


def test_the_digest_follows_what_the_agent_gets_however_the_file_was_saved(tmp_path):
    def digest(name, files):
        return read_skills([str(write_skill(tmp_path / name, files))])[0].record()["sha256"]

    plain = digest("plain", {"SKILL.md": SKILL})
    assert (
        digest("windows", {"skill.md": "\ufeff\r\n" + SKILL.replace("\n", "\r\n"), "evals/a": "a"}) == plain
    )
    assert digest("more", {"SKILL.md": SKILL, "notes.md": "n"}) != plain


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": ""}, "has no SKILL.md"),
        ({"SKILL.md": "# Title"}, "has no description"),
        ({"SKILL.md": SKILL.replace("careful", "../up")}, "name: String should match"),
        ({"SKILL.md": SKILL.replace("careful", "[")}, "not valid YAML"),
    ],
)
def test_a_bad_skill_is_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(SetupError, match=message):
        read_skills([str(write_skill(tmp_path, files))])
