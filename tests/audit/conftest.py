from typing import NamedTuple

import pytest

from skill_eval.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        return Outcome(main([str(word) for word in arguments]), *capsys.readouterr())

    return run
