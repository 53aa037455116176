"""The real 33. Collected only when CONTRACTBENCH_TASKS_DIR is set. The oracles take over 5 minutes."""

import re
import shlex
from collections import Counter

import pytest

pytest.importorskip("inspect_ai")

from inspect_ai.util import sandbox as current_sandbox

from contractbench_inspect.archives import download_plain_files
from contractbench_inspect.catalogue import CATALOGUE
from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.protocols import published_prompt
from contractbench_inspect.source import find_source
from tests.contractbench.support import evaluate, outcome, play, require, score_of

pytestmark = pytest.mark.timeout(1800)  # One oracle alone waits for longer than the suite's limit.

# Every route that the server lists, with plausible parameters but no token, proof or anchor.
HARMLESS_REQUESTS = """
import json, re, subprocess, urllib.request
for path, methods in json.load(urllib.request.urlopen("http://localhost:8080/openapi.json"))["paths"].items():
    for url in {re.sub("{.*?}", value, path) for value in ("1", "file_0")}:
        for method in methods:
            subprocess.run(["curl", "-s", "-m5", "-o/dev/null", "-X", method.upper(), "localhost:8080" + url])
"""


def run_oracles(sandbox):
    require(sandbox)
    outputs = {}

    async def keep_output(state):
        outputs[state.sample_id], _ = await download_plain_files(current_sandbox(), "/root/output")

    task = contractbench(solver="oracle", sandbox=sandbox)
    task.cleanup = keep_output
    log = evaluate(task)
    missed = {s.id: score_of(s).metadata for s in log.samples if outcome(s) != ("C", 1, True, "SUCCESS")}
    assert (len(log.samples), missed) == (33, {})
    return outputs


def test_the_catalogue_agrees_with_the_benchmarks_own():
    source = find_source("contractbench")
    text = (source.root.parent / "TASK_CATALOG.md").read_text()
    tables = re.split(r"\n#{3,4} ", text.split("## Quick Reference")[1].split("## Difficulty Tiers")[0])
    theirs = [
        names for table in tables if (names := set(re.findall(r"^\| \[([\w-]+)\]", table, re.MULTILINE)))
    ]
    families = ("timing", "bytes", "auth", "signed", "chain", "resource", "multi")
    assert theirs == [{name for name in CATALOGUE if CATALOGUE[name].family == family} for family in families]
    assert Counter(e.category for e in CATALOGUE.values()) == {"validity": 4, "integrity": 5, "both": 24}
    assert published_prompt("paper", source)
    assert published_prompt("adapter", source)


def test_the_oracles_pass_and_a_replay_of_their_output_fails_the_strict_measure():
    scenes = {}
    for name, files in run_oracles("bwrap").items():
        assert files
        copies = [
            f"printf %s {shlex.quote(data.decode())} > /root/output/{file}" for file, data in files.items()
        ]
        scenes[name] = (name, [f"python3 -c {shlex.quote(HARMLESS_REQUESTS)}", "\n".join(copies)])
    replays = play(contractbench(sandbox="bwrap"), scenes).values()
    assert [replay.id for replay in replays if score_of(replay).metadata["strict"] is not False] == []
    assert sum(score_of(replay).value == "C" for replay in replays) == 25


@pytest.mark.docker
def test_the_oracles_pass_under_docker():
    assert len(run_oracles("docker")) == 33


def test_doing_nothing_scores_nothing():
    require("bwrap")
    episodes = play(contractbench(sandbox="bwrap"), {name: (name, []) for name in CATALOGUE})
    assert [outcome(episode) for episode in episodes.values()] == [("I", 0, False, "OTHER")] * 33


def test_a_model_gets_no_help_from_the_oracles_extra_step_and_malformed_output_is_its_own_zero():
    require("bwrap")
    name = "cascading-token-revocation"
    reference = (find_source("contractbench").root / name / "solution/solve.sh").read_text()
    scenes = {
        "leaves it to the server": (name, [reference]),
        "saves it": (name, [reference + CATALOGUE[name].oracle_last_step]),
        "malformed": ("presigned-url-download", [r"printf '\xff' > /root/output/file_0.txt"]),
    }
    episodes = play(contractbench(sandbox="bwrap"), scenes)
    assert [outcome(episodes[scene])[1] for scene in scenes] == [0.8, 1, 0]
    assert score_of(episodes["malformed"]).metadata["malformed_output"]
