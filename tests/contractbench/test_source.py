"""Fetching and caching the tasks, from a git repository made here."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("inspect_ai")

from contractbench_inspect import source
from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.errors import SetupError
from contractbench_inspect.source import find_source
from tests.contractbench.support import own_task, require

TASK = "retry-backoff-compliance"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """Stands in for the real repository, and is pinned at the middle one of three commits."""
    folder = tmp_path / "upstream"
    for name in ("csrf-form-submit", TASK):
        own_task(folder / "harbor/cookbook-export", name)
    (folder / "agents").mkdir()
    (folder / "agents/base.py").write_text('raise SystemExit\nSYSTEM_PROMPT = "Their prompt."\n')
    git(folder, "init", "-q", "-b", "main")
    for text in ("old", "pinned", "new"):
        (folder / "harbor/cookbook-export" / TASK / "instruction.md").write_text(f"{text}\n")
        git(folder, "add", ".")
        git(folder, "commit", "-qm", text)
    monkeypatch.setattr(source, "PINNED_CONTRACTBENCH_REF", git(folder, "rev-parse", "HEAD~"))
    monkeypatch.setattr(source, "CONTRACTBENCH_REPO_URL", str(folder))
    monkeypatch.setenv("CONTRACTBENCH_INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("CONTRACTBENCH_REPO_URL", "CONTRACTBENCH_TASKS_DIR"):
        monkeypatch.delenv(name, raising=False)
    return folder


def instruction(found):
    return (found.root / TASK / "instruction.md").read_bytes()


def test_just_the_pinned_commit_is_fetched_byte_for_byte_and_then_serves_offline(
    upstream, tmp_path, monkeypatch
):
    (tmp_path / "gitconfig").write_text("[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    found = find_source("contractbench")
    assert found.root == tmp_path / "cache" / source.PINNED_CONTRACTBENCH_REF / "harbor/cookbook-export"
    assert (instruction(found), found.not_comparable_because) == (b"pinned\n", ())
    assert git(found.root, "rev-list", "--all", "HEAD") == found.commit == source.PINNED_CONTRACTBENCH_REF
    upstream.rename(tmp_path / "gone")
    assert find_source("contractbench") == found


@pytest.mark.parametrize("damage", ["edit", "add", "commit", "interrupt"])
def test_a_cache_that_is_not_the_pin_is_fetched_again(upstream, damage):
    found = find_source("contractbench")
    (found.root / TASK / ("conftest.py" if damage == "add" else "instruction.md")).write_text("changed")
    if damage == "commit":
        git(found.root, "commit", "-qam", "changed")
    if damage == "interrupt":
        found.root.parents[1].rename(f"{found.root.parents[1]}.partial")
    assert instruction(find_source("contractbench")) == b"pinned\n"
    assert not (found.root / TASK / "conftest.py").exists()


def test_concurrent_first_runs_all_get_the_tasks(upstream):
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: instruction(find_source("contractbench")), range(6))) == {b"pinned\n"}


def test_without_the_repository_the_error_says_how_to_go_on_and_hides_credentials(upstream, monkeypatch):
    monkeypatch.setenv("CONTRACTBENCH_REPO_URL", "file://user:hunter2@/no/such/repository")
    with pytest.raises(
        SetupError, match=r"Could not fetch.*CONTRACTBENCH_TASKS_DIR.*suite=practice"
    ) as raised:
        find_source("contractbench")
    assert "hunter2" not in str(raised.value)


def test_each_override_is_followed_and_marked_not_comparable(upstream, monkeypatch):
    overrides = {
        "REPO_URL": (f"file://{upstream}", b"pinned\n"),
        "REF": ("main", b"new\n"),
        "TASKS_DIR": (upstream, b"new\n"),
    }
    for name, (value, text) in overrides.items():
        with monkeypatch.context() as patch:
            patch.setenv(f"CONTRACTBENCH_{name}", str(value))
            found = find_source("contractbench")
        assert (instruction(found), found.not_comparable_because) == (text, (f"CONTRACTBENCH_{name} is set",))
        assert git(upstream, "log", "-1", "--format=%s", found.commit) == text.decode().strip()


def test_the_task_takes_the_catalogue_and_records_its_source_and_protocol(upstream):
    require("bwrap")
    task = contractbench()
    described = [(s.id, s.metadata["family"], s.metadata["category"]) for s in task.dataset]
    assert described == [(TASK, "timing", "validity"), ("csrf-form-submit", "bytes", "integrity")]
    assert (task.metadata["commit"], task.metadata["comparable"]) == (source.PINNED_CONTRACTBENCH_REF, True)
    assert task.metadata["limits"]["max_messages"] == 30
    paper = {"protocol": "paper", "isolation": "shared"}
    assert contractbench(**paper).metadata["as_published"]
    for departure in (
        {"isolation": "split"},
        {"max_messages": 5},
        {"protocol": "default"},
        {"solver": "oracle"},
    ):
        assert not contractbench(**paper | departure).metadata["as_published"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tasks": "csrf-from-submit"}, r"Unknown task 'csrf-from-submit'. Did you mean csrf-form-submit\?"),
        ({"tasks": ["csrf-form-submit", "backoff"]}, f"Did you mean {TASK}"),
        ({"sandbox": "local"}, "Unknown sandbox 'local'. Choose one of: bwrap, docker"),
        ({"isolation": False}, "Unknown isolation"),
        ({"max_messages": 0}, "max_messages must be a whole number"),
        ({"tasks_dir": "/no/such/folder"}, "is not a folder"),
        ({"tasks_dir": ".", "suite": "practice"}, "not both"),
    ],
)
def test_a_bad_argument_is_named(upstream, arguments, message):
    with pytest.raises(SetupError, match=message):
        contractbench(**arguments)
