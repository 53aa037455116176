"""Gives an agent the user's messages one by one, each when it has answered the last. Its plan is on stdin.

It runs where the agent does, so that a whole conversation has one sandbox. It imports nothing of ours.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

NEXT_TURN = "skill_eval.next_turn"  # the type of the event that comes before each further message


def _print(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def _announce() -> None:
    _print(b"\n" + json.dumps({"type": NEXT_TURN}).encode() + b"\n")


def _restarting(first: Sequence[str], again: Sequence[str], messages: Sequence[str]) -> int:
    for number, message in enumerate(messages):
        if number:
            _announce()
        done = subprocess.run(again if number else first, input=message.encode(errors="replace"), check=False)
        if done.returncode:
            return done.returncode
    return 0


def _in_one_process(command: Sequence[str], messages: Sequence[str]) -> int:
    """Claude Code's stream-json input. Messages that were sent at once would be merged into one."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        assert agent.stdin and agent.stdout
        with suppress(BrokenPipeError), agent.stdin:
            for number, message in enumerate(messages):
                if number:
                    _announce()
                event = {"type": "user", "message": {"role": "user", "content": message}}
                agent.stdin.write(json.dumps(event).encode() + b"\n")
                agent.stdin.flush()
                for line in agent.stdout:
                    _print(line)
                    if _is_result(line):
                        break
                else:
                    break
        for line in agent.stdout:
            _print(line)
    return agent.returncode


def _is_result(line: bytes) -> bool:
    try:
        return bool(json.loads(line)["type"] == "result")
    except (ValueError, LookupError, TypeError):
        return False


def main() -> int:
    plan = json.load(sys.stdin)
    if plan["again"]:
        return _restarting(plan["first"], plan["again"], plan["messages"])
    return _in_one_process(plan["first"], plan["messages"])


if __name__ == "__main__":
    sys.exit(main())
