"""`bench new-task` and `bench check-tasks`."""

import re
from pathlib import Path

import pytest

from tests.evals.fakes import write

ALWAYS_PAYS = "from shared import episode\n\n\ndef test_reward():\n    episode.write_reward(1)\n"
OWN_IMAGE = "FROM python:3.12-slim\nRUN touch /built\n"


def task(cli, name, file=None, change=None):
    assert cli("bench", "new-task", f"tasks/{name}").code == 0
    if file:
        path = Path("tasks", name, file)
        write(path, change(path.read_text()))


def with_own_image(dockerfile):
    return dockerfile.replace("FROM python:3.12-slim\n", OWN_IMAGE)


def test_each_task_gets_its_own_verdict(cli, bwrap):
    task(cli, "as-written")
    task(cli, "bad-oracle", "solution/solve.sh", lambda _: "exit 3\n")
    task(cli, "bad-toml", "task.toml", lambda _: "[")
    task(cli, "free", "tests/test_outputs.py", lambda _: ALWAYS_PAYS)
    write(Path("tasks/free/solution/solve.sh"), "true\n")
    task(cli, "own-image", "environment/Dockerfile", with_own_image)

    ran = cli("bench", "check-tasks", "tasks", "--sandbox=bwrap")

    assert ran.code == 1 and "1 of 5 tasks valid" in ran.out
    assert re.search(r"Task +Sandbox +Oracle +Doing nothing +Result", ran.out)
    assert re.search(r"as-written +bwrap +1 +0 +valid", ran.out)
    for expected in (
        "bad-oracle: The oracle fails: solution/solve.sh exited with 3",
        "is not valid TOML",
        "free: Doing nothing passes",
        "free: The oracle passes, but the server's log does not show",
        "its Dockerfile has `RUN touch /built`. Leave out --sandbox, or pass --sandbox docker",
    ):
        assert expected in ran.out


def test_the_oracle_checks_a_set_up_with_no_model_and_changed_tasks_are_not_resumed(cli, bwrap):
    task(cli, "mine")
    words = ["bench", "--tasks=tasks", "--solver=oracle", "--sandbox=bwrap"]
    ran = cli(*words)
    assert ran.code == 0 and ran.out.startswith("PASSED") and "Every oracle passed" in ran.out
    (folder,) = Path(".skill-eval/bench").iterdir()
    assert (folder / ".gitignore").read_text() == "*\n"

    write(Path("tasks/mine/instruction.md"), "Something else.")
    assert "the tasks' files have changed" in cli(*words, "--resume").err


def test_with_no_docker_an_image_of_its_own_is_refused_with_the_reason(cli, bwrap, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    task(cli, "own-image", "environment/Dockerfile", with_own_image)
    ran = cli("bench", "--tasks=tasks", "--solver=oracle")
    assert ran.code == 2 and "`RUN touch /built`" in ran.err and "It could under docker, but" in ran.err


@pytest.mark.docker
def test_an_image_of_its_own_is_sent_to_docker(cli, bwrap):
    from tests.contractbench.support import require

    require("docker")
    task(cli, "plain")
    task(cli, "own-image", "environment/Dockerfile", with_own_image)
    ran = cli("bench", "--tasks=tasks", "--solver=oracle", "--format=json")
    assert (ran.code, ran.json["setup"]["sandbox"], ran.json["conditions"][0]["passes"]) == (
        0,
        "bwrap+docker",
        2,
    )


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("tasks/mine", "already exists"),
        ("tasks/My Task", "cannot be named"),
        ("tasks/shared", "cannot be named"),
    ],
)
def test_new_task_overwrites_nothing(cli, path, message):
    write(Path("tasks/mine/instruction.md"), "Mine.")
    ran = cli("bench", "new-task", path)
    assert ran.code == 2 and message in ran.err
    assert [file.read_text() for file in Path("tasks").rglob("*") if file.is_file()] == ["Mine."]


def test_an_empty_folder_is_not_valid(cli, bwrap):
    Path("tasks").mkdir()
    ran = cli("bench", "check-tasks", "tasks")
    assert ran.code == 2 and "There is no task" in ran.err
