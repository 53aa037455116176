"""`--output` changes a file's text, and nothing else about it."""

import os

from tests.audit.skills import FIXTURES
from tests.history.support import run

AUDIT = ("audit", FIXTURES / "good-skill", "--quiet", "--output")
OLD = "an older and longer report\n" * 100


def test_every_name_of_the_file_gets_the_report(tmp_path):
    (tmp_path / "one").write_text(OLD)
    (tmp_path / "two").hardlink_to(tmp_path / "one")
    assert run(*AUDIT, tmp_path / "one").code == 0
    assert [line[:6] for line in (tmp_path / "two").read_text().splitlines()] == ["PASSED"]


def test_someone_elses_file_stays_theirs(tmp_path, monkeypatch):
    (theirs := tmp_path / "theirs").write_text(OLD)
    before = theirs.stat()
    monkeypatch.setattr(os, "geteuid", lambda: before.st_uid + 1)
    assert run(*AUDIT, theirs).code == 0
    assert (theirs.stat().st_ino, theirs.read_text()[:6]) == (before.st_ino, "PASSED")


def test_a_link_to_itself_is_an_error_and_stays(tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    assert (run(*AUDIT, loop).code, loop.is_symlink()) == (2, True)
