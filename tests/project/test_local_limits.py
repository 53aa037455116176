"""A limit of this machine, such as its locale or its disk, is not blamed on the skill."""

import errno
import os
import shutil
import subprocess
import sys
import zipfile

from tests.history.support import make_skill, run

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def in_ascii(folder, *words):
    command = [sys.executable, "-m", "skill_eval", *words]
    env = os.environ | ASCII
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)


def archive_with(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "demo.zip", "w") as archive:
        archive.write(make_skill(tmp_path / "demo") / "SKILL.md", "SKILL.md")
        archive.writestr(name, "Words.")
    return tmp_path / "demo.zip"


def test_a_folder_named_outside_ascii_is_approved_and_verified(tmp_path):
    skill = make_skill(tmp_path / "demo").rename(tmp_path / "démo")
    assert in_ascii(tmp_path, "approve", "démo").returncode == 0
    assert in_ascii(tmp_path, "verify", "démo").returncode == 0
    shutil.rmtree(skill)
    assert in_ascii(tmp_path, "verify", "démo").returncode == 1


def test_an_archive_that_the_locale_cannot_unpack(tmp_path):
    done = in_ascii(tmp_path, "audit", archive_with(tmp_path, "é.md"))
    assert (done.returncode, "Set PYTHONUTF8=1" in done.stderr) == (2, True)


def test_an_archive_that_the_disk_cannot_hold(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    archive = archive_with(tmp_path, "a.md")
    monkeypatch.setattr(shutil, "copyfileobj", full)
    ran = run("audit", archive)
    assert (ran.code, "set TMPDIR" in ran.err) == (2, True)
