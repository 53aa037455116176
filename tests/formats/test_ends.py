"""Where output goes, and how a command ends when it cannot write or is told to stop."""

import os
import signal
import subprocess
import sys
import time
import zipfile

import pytest

from skill_eval.core import storage
from tests.audit.skills import FIXTURES, ROOT, make_skill

AUDIT = [sys.executable, "-m", "skill_eval", "audit"]
GOOD = FIXTURES / "good-skill"


def test_output_goes_through_a_link_and_keeps_the_mode(cli, tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    cli("audit", GOOD, "-q", "--output", link)
    assert link.is_symlink()
    assert (real.read_text()[:6], real.stat().st_mode & 0o777) == ("PASSED", 0o600)


def test_a_link_where_a_result_is_stored_is_not_followed(cli, tmp_path):
    victim, skill = tmp_path / "victim", make_skill(tmp_path)
    victim.write_text("mine")
    (skill / "evals").mkdir()
    (skill / "evals/report.json").symlink_to(victim)
    cli("report", skill, "--skip-functional", "--skip-trigger")
    assert victim.read_text() == "mine"
    assert "overall_score" in (skill / "evals/report.json").read_text()


def test_output_may_be_a_named_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    cli("audit", GOOD, "-q", "--output", pipe)
    assert (os.read(reader, 6), pipe.is_fifo()) == (b"PASSED", True)
    os.close(reader)


def test_a_full_disk_is_named_by_the_path(cli, tmp_path, monkeypatch):
    assert "/dev/full: No space left" in cli("audit", GOOD, "--output", "/dev/full").err

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage.os, "fsync", full)
    assert f"{tmp_path / 'out'}: No space left" in cli("audit", GOOD, "--output", tmp_path / "out").err
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize(("redirection", "cause"), [(">&-", "is closed"), (">/dev/full", "No space left")])
def test_a_standard_output_that_takes_nothing_is_an_error(redirection, cause):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {redirection}', "sh", *AUDIT, GOOD], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_redirected_output_is_utf_8(tmp_path):
    skill = make_skill(tmp_path, {"単語.md": "Words."})
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*AUDIT, skill, "--format", "markdown"], capture_output=True, env=env, check=True)
    assert "単語" in done.stdout.decode()


def test_sigterm_leaves_no_unpacked_archive(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with zipfile.ZipFile(tmp_path / "demo.zip", "w") as archive:
        archive.write(GOOD / "SKILL.md", "SKILL.md")
    os.mkfifo(tmp_path / "unread")  # the command waits here, with the archive unpacked
    command = [*AUDIT, tmp_path / "demo.zip", "--output", tmp_path / "unread"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not list(scratch.rglob("SKILL.md")):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    # If the interrupt passed through an exec(), as in an import, Python ends by SIGINT. A shell shows 130.
    assert process.returncode in (130, -signal.SIGINT) and not list(scratch.iterdir())


def test_an_old_python_is_named():
    code = "import sys; sys.version_info = (3, 9, 6); import skill_eval"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT, check=False)
    assert done.stderr.startswith("error: skill-eval needs Python 3.10")
