"""A command that cannot write, or cannot start, still ends with an exit code that the manual knows."""

import os
import subprocess
import sys

import pytest

from tests.audit.skills import FIXTURES, ROOT

GOOD, BAD = FIXTURES / "good-skill", FIXTURES / "bad-skill"
needs_a_full_device = pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")


def redirected(redirection, *words):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "skill_eval", *words]
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@needs_a_full_device
@pytest.mark.parametrize(
    "words", [[], ["--help"], ["--version"], ["audit", "--help"], ["audit", BAD, "--format=sarif"]]
)
def test_a_full_standard_output_is_named_whatever_is_printed(words):
    done = redirected(">/dev/full", *words)
    assert done.returncode == 2
    assert done.stderr.startswith("error: ") and "standard output" in done.stderr


@needs_a_full_device
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
@pytest.mark.parametrize(
    ("words", "code", "start"),
    [(["audit", GOOD], 0, "PASSED"), (["audit", "no-such-skill"], 2, "NOT AUDITED"), (["--typo"], 2, "")],
)
def test_a_standard_error_that_takes_nothing_changes_no_result(redirection, words, code, start):
    done = redirected(redirection, *words)
    assert (done.returncode, done.stdout.partition("  ")[0]) == (code, start)


@needs_a_full_device
def test_one_full_log_for_both_streams_is_an_error():
    assert redirected(">/dev/full 2>&1", "audit", GOOD).returncode == 2


def test_an_old_python_is_an_error_and_no_failed_check():
    code = "import sys; sys.version_info = (3, 9, 6); import skill_eval"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=ROOT, check=False)
    assert done.returncode == 2
