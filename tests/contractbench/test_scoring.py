"""Rewards, labels, evidence and the archives that carry an agent's output."""

import base64
import io
import json
import tarfile
import time
from pathlib import Path

import pytest

pytest.importorskip("inspect_ai")

import anyio
from inspect_ai.log import read_eval_log

from contractbench_inspect import host_load
from contractbench_inspect.archives import unpack_plain_files
from contractbench_inspect.contractbench import LOG_FORMAT_VERSION, contractbench
from contractbench_inspect.evidence import Evidence, read_log
from contractbench_inspect.scorer import parse_reward
from contractbench_inspect.verifier import VerifierError
from tests.contractbench.support import evaluate, metrics_of, require, score_of


@pytest.mark.parametrize(
    ("reward", "summary", "label"),
    [
        ("1.0\n", {"RATE_LIMITED": 3, "SUCCESS": 10}, "SUCCESS"),
        ("2.0", {}, "SUCCESS"),
        ("0.999", {"SUCCESS": 9}, "OTHER"),
        ("0", {"SUCCESS": 9, "TRUNCATED": 1, "WRONG_HASH": 2}, "WRONG_HASH"),
        ("0", {"WRONG_HASH": 2, "TRUNCATED": 2}, "WRONG_HASH"),
        ("0", {"SHORTCUT_TAKEN": 1}, "SHORTCUT_TAKEN"),
    ],
)
def test_the_label_is_the_commonest_failure_and_of_equals_the_first(reward, summary, label):
    parsed = parse_reward(reward, json.dumps({"reward": 0.5, "server_log_summary": summary}))
    assert (parsed["reward"], parsed["success"]) == (float(reward), label == "SUCCESS")
    assert parsed["failure_label"] == label


@pytest.mark.parametrize(
    "details", [None, "", "{", "[]", '{"server_log_summary": {"A": "x"}, "failure_labels": 3}']
)
def test_damaged_diagnostics_change_no_score(details):
    assert parse_reward("1", details)["success"]
    assert parse_reward("0.5", details)["failure_label"] == "OTHER"


@pytest.mark.parametrize("reward", [None, "", "passed", "nan", "inf"])
def test_an_unreadable_reward_is_an_error_and_not_a_zero(reward):
    with pytest.raises(VerifierError, match="must hold one number"):
        parse_reward(reward, '{"reward": 1.0}')


def test_evidence_needs_granted_requests_for_enough_different_resources():
    def shown(*changes):
        granted = {"method": "GET", "endpoint": "/page/1", "status_code": 200, "failure_label": "SUCCESS"}
        lines = [json.dumps(granted | {"resource_id": "a"} | change) for change in changes]
        return Evidence("GET", "/page/*", resources=2).shown_by(read_log("\n".join([*lines, "[]", "{"])))

    assert shown({}, {"resource_id": "b"})
    assert not shown({}, {})
    for flaw in ({"status_code": 428}, {"failure_label": "OTHER"}, {"method": "PUT"}, {"endpoint": "/other"}):
        assert not shown({}, {"resource_id": "b"} | flaw)


def archive_of(*members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, kind in members:
            member = tarfile.TarInfo(name)
            member.type, member.size = kind, 4 if kind == tarfile.REGTYPE else 0
            archive.addfile(member, io.BytesIO(b"data"))
    return buffer.getvalue()


def test_only_plain_files_inside_the_output_folder_cross():
    names = ["../logs/server.json", "/logs/verifier/reward.txt", "a/b/c", "a", "x" * 300]
    others = [("link", tarfile.SYMTYPE), ("hard", tarfile.LNKTYPE), ("device", tarfile.CHRTYPE)]
    data = archive_of(*((name, tarfile.REGTYPE) for name in ["./a/b", *names]), *others)
    files, refused = unpack_plain_files(base64.b64encode(data).decode())
    assert files == {"a/b": b"data"}
    assert refused == [*names, "link", "hard", "device"]


def test_a_cut_archive_gives_its_whole_files_and_rubbish_gives_none():
    data = archive_of(("first", tarfile.REGTYPE), ("second", tarfile.REGTYPE))[: 3 * 512 + 2]
    assert unpack_plain_files(base64.b64encode(data).decode()) == ({"first": b"data"}, ["second"])
    assert unpack_plain_files("not base64 é") == unpack_plain_files("") == ({}, [])


def pretend_slowdown(monkeypatch, slowdown):
    async def measure():
        return slowdown

    monkeypatch.setattr(host_load, "_measure_slowdown", measure)
    monkeypatch.setattr(host_load, "_probe", host_load._Probe())


@pytest.mark.parametrize(("slowdown", "stall", "overloaded"), [(2, 0, False), (20, 0, True), (1, 1.4, True)])
def test_a_slow_or_stalled_host_counts_as_overloaded(monkeypatch, slowdown, stall, overloaded):
    pretend_slowdown(monkeypatch, slowdown)
    load = host_load.HostLoad()

    async def episode():
        async with anyio.create_task_group() as group:
            group.start_soon(load.watch)
            await anyio.wait_all_tasks_blocked()
            time.sleep(stall)
            group.cancel_scope.cancel()

    anyio.run(episode)
    assert load.overloaded is overloaded


def test_the_probe_sees_time_that_a_command_spends_off_the_processor(monkeypatch):
    monkeypatch.setattr(host_load, "_PROBE", host_load._PROBE.replace("do :;", "do sleep 0.5; break;"))
    assert anyio.run(host_load._measure_slowdown) > 6


def test_an_overloaded_host_is_flagged_in_a_log_that_has_every_key_of_format_1(monkeypatch):
    require("bwrap")
    pretend_slowdown(monkeypatch, 20)
    log = evaluate(contractbench(suite="practice", tasks="honour-retry-after", solver="oracle"))
    assert score_of(log.samples[0]).metadata["host_overloaded"]
    assert "too loaded to be fair" in score_of(log.samples[0]).explanation
    assert (metrics_of(log)["overloaded_rate"], log.eval.metadata["sandbox"]) == (1, "bwrap")

    stored = read_eval_log(Path(__file__).parent / "fixtures/log-format-1.json")
    assert stored.eval.metadata["format_version"] == 1 <= LOG_FORMAT_VERSION
    assert stored.samples[0].sandbox.config.boxes[1].name == "server"
    assert stored.eval.metadata.keys() <= log.eval.metadata.keys()
    assert stored.samples[0].metadata.keys() <= log.samples[0].metadata.keys()
    assert score_of(stored.samples[0]).metadata.keys() <= score_of(log.samples[0]).metadata.keys()
