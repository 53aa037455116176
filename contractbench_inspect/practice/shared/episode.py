"""What the practice servers and verifiers have in common: the request log, the prize and the reward."""

import json
import secrets
import time
from collections import Counter
from pathlib import Path

LOG = Path("/root/logs/server.json")
PRIZE = Path("/root/logs/prize")
REWARD_DIR = Path("/logs/verifier")


def begin(prize=None):
    """Start an empty log, and draw what the agent has to fetch. Only the server and the verifier know it."""
    prize = prize or secrets.token_hex(16).encode()
    LOG.write_text("")
    PRIZE.write_bytes(prize)
    return prize


def reply(request, status, body, label="SUCCESS", headers=None, resource_id=None):
    """Log a request and answer it: bytes as they are, anything else as JSON."""
    from fastapi.responses import JSONResponse, Response  # Here, so that verifiers start quickly.

    entry = {
        "timestamp": time.time(),
        "endpoint": request.url.path,
        "method": request.method,
        "status_code": status,
        "failure_label": label,
        "detail": "ok" if label == "SUCCESS" else body["error"],
        "resource_id": resource_id,
    }
    with LOG.open("a") as log:
        log.write(json.dumps(entry) + "\n")
    return (Response if isinstance(body, bytes) else JSONResponse)(body, status, headers)


def refuse(request, status, label, reason, headers=None):
    return reply(request, status, {"error": reason}, label, headers)


def labels():
    return Counter(json.loads(line)["failure_label"] for line in LOG.read_text().splitlines())


def saved_prize(name, exact=False):
    output = Path("/root/output", name)
    saved = output.read_bytes() if output.is_file() else b""
    return (saved if exact else saved.strip()) == PRIZE.read_bytes()


def write_reward(reward):
    REWARD_DIR.mkdir(parents=True, exist_ok=True)
    (REWARD_DIR / "reward.txt").write_text(str(float(reward)))
    details = {"reward": float(reward), "success": reward >= 1, "server_log_summary": labels()}
    (REWARD_DIR / "reward.json").write_text(json.dumps(details))
