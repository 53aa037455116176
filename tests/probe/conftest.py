import json

import pytest

from skill_eval.cli import main


@pytest.fixture
def probe(capsys):
    """The exit code and the JSON reports, by name."""

    def run(*arguments):
        code = main(["probe", *map(str, arguments), "--format=jsonl"])
        reports = map(json.loads, capsys.readouterr().out.splitlines())
        return code, {report["skill_name"]: report for report in reports}

    return run
