"""Puts each real agent through each failure of the scripted model, and checks how its run is classed.

    python -m tests.agents.real_faults [--record] [AGENT...]

It takes minutes, so the suite replays what `--record` has stored in recordings/ instead.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from skill_eval.agent_runner import get_runner
from skill_eval.agents.protocol import AgentRequest, Ending, Fault
from tests.agents.model_server import CutOff, Hang, ModelServer, Refuse, in_turn
from tests.agents.real_agents import AGENTS, MODELS, shell, user_environment

RECORDINGS = Path(__file__).with_name("recordings")
EXPECTED = {
    "bad-key": (Ending.ERRORED, Fault.AUTH),
    "rate-limit": (Ending.ERRORED, Fault.TRANSIENT),
    "rate-limit-at-work": (Ending.ERRORED, Fault.TRANSIENT),
    "usage-limit": (Ending.ERRORED, Fault.USAGE_LIMIT),
    "no-such-model": (Ending.ERRORED, Fault.SETUP),
    "cut-off": (Ending.ERRORED, Fault.TRANSIENT),
    "hang": (Ending.ERRORED, Fault.NO_ANSWER),
    "slow-work": (Ending.OUT_OF_TIME, None),
}
RUN_OUT_OF_TIME = ("hang", "slow-work")


def _script(agent, scenario):
    too_many = Refuse(429, "Too many requests", "rate_limit_error")
    replies = {
        "bad-key": [Refuse(401, "That credential is not one of ours", "refused")],
        "rate-limit": [too_many],
        "rate-limit-at-work": [shell(agent, "true"), too_many],
        "usage-limit": [_usage_limit(agent)],
        "no-such-model": [Refuse(404, "Never heard of it", "not_found_error")],
        "cut-off": [CutOff()],
        "hang": [Hang()],
        "slow-work": [shell(agent, "sleep 9")],
    }
    return in_turn(*replies[scenario])


def _usage_limit(agent):
    if agent == "claude":
        window = {"status": "rejected", "representative-claim": "five_hour", "reset": int(time.time()) + 3600}
        headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in window.items()}
        return Refuse(429, "Rate limited", "rate_limit_error", headers)
    if agent == "codex":
        return Refuse(429, "Limit reached", "usage_limit_reached", extra={"plan_type": "plus"})
    if agent == "gemini":
        violations = [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]
        details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations}]
        return Refuse(429, "Quota exceeded", "RESOURCE_EXHAUSTED", extra={"details": details})
    return Refuse(429, "You exceeded your current quota, please check your plan.", "insufficient_quota")


def _run(agent, scenario, timeout):
    with tempfile.TemporaryDirectory() as name, ModelServer(_script(agent, scenario)) as server:
        folder = Path(name).resolve()
        (folder / "workspace").mkdir()
        with mock.patch.dict(os.environ, user_environment(agent, folder / "home", server.url), clear=True):
            runner = get_runner(agent)
            request = AgentRequest(
                "Count the words.", folder / "workspace", model=MODELS[agent], timeout=timeout
            )
            run, printed, exit_code = runner.execute(request)
            version = runner.version()
    lines = [
        ["stderr" if line.from_stderr else "stdout", _scrub(line.text.rstrip("\n"), folder)]
        for line in printed
        if not line.text.lstrip().startswith("at ")  # stack frames
    ]
    return run, len(server.requests), {"version": version, "exit_code": exit_code, "lines": lines}


def _scrub(text, folder):
    text = text.replace(str(folder), "/trial").replace(folder.name, "trial")
    text = text.replace(str(Path(__file__).parents[2]), "/project")
    text = text.replace("/$bunfs/root", "/bundle")
    return re.sub(r"[\w/.-]*(?:skill-eval-agent-\w+(?:/tmp)?|cc-socks)", "/scratch", text)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", nargs="*", default=AGENTS, metavar="AGENT")
    parser.add_argument("--record", action="store_true", help="store the streams for the test suite")
    args = parser.parse_args()
    wrong = 0
    for agent in args.agents:
        recordings, start_up = {}, 0
        for scenario, expected in EXPECTED.items():
            timeout = 10 + 2 * start_up if scenario in RUN_OUT_OF_TIME else 120
            run, requests, recordings[scenario] = _run(agent, scenario, timeout)
            if requests == 1 and scenario not in RUN_OUT_OF_TIME:
                start_up = max(start_up, round(run.elapsed_seconds))
            right = (run.ending, run.fault) == expected and requests > 0
            wrong += not right
            outcome = (run.fault or run.ending).value
            print(
                f"{'ok' if right else 'WRONG':5} {agent:8} {scenario:18} {outcome:11} "
                f"{run.elapsed_seconds:4.1f} s, {requests} requests  {run.error[:120]!r}",
                flush=True,
            )
        if args.record:
            RECORDINGS.mkdir(exist_ok=True)
            (RECORDINGS / f"{agent}.json").write_text(
                json.dumps(recordings, indent=1) + "\n", encoding="utf-8"
            )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
