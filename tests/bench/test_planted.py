"""The whole command under bubblewrap, with a model whose success depends on what it has loaded."""

import json
import shutil
from pathlib import Path

from contractbench_inspect._assets import PRACTICE_DIR
from tests.bench.support import MODEL, agent_that, make_skill, prompt_of

ADVICE = "Carry each value in a variable."
# What the model does without the advice, and the label that the task's server gives it.
BLUNDERS = {
    "follow-signed-link": "curl 'localhost:8080/files/archive?scope=a'",  # TRUNCATED
    "honour-retry-after": "true",  # OTHER
    "renew-spent-ticket": "curl localhost:8080/parts/1",  # MISSING_TOKEN
    "sign-raw-body": "curl -X POST -H 'X-Signature: 0' localhost:8080/acknowledge",  # SIGNATURE_MISMATCH
    "update-after-conflict": "curl -X PUT localhost:8080/counter",  # MUTATED_TOKEN
    "scaffolded": "curl localhost:8080/parts/1",  # MISSING_TOKEN
    "timed-hash-chain": "true",  # OTHER
}
MISLED = "curl -X POST localhost:8080/chain/2"  # MISSING_CONSTRAINT: on this task the advice does not help


def command_for(request):
    task = prompt_of(request).splitlines()[0]
    if not any(ADVICE in result for result in request.tool_results):
        return BLUNDERS[task]
    return MISLED if task == "timed-hash-chain" else Path("tasks", task, "solution/solve.sh").read_text()


def test_the_planted_lift_and_label_shift_come_out_exactly(cli, server):
    shutil.copytree(PRACTICE_DIR, "tasks")
    assert cli("bench", "new-task", "tasks/scaffolded").code == 0
    for task in BLUNDERS:
        Path("tasks", task, "instruction.md").write_text(f"{task}\n")
    server.script = agent_that(command_for)
    skills = [f"--skill={make_skill('careful', ADVICE)}", f"--skill={make_skill('idle', 'Good luck.')}"]
    words = [
        "bench",
        *skills,
        "--model",
        MODEL,
        "--tasks=tasks",
        "--runs=1",
        "--sandbox=bwrap",
        "--logs=logs",
    ]

    ran = cli(*words, "--min-lift=5", "--format=json")

    assert ran.code == 1, ran.err
    careful, idle = ran.json["comparisons"]
    assert (careful["skill"]["name"], careful["verdict"], careful["reaches_min_lift"]) == (
        "careful",
        "better",
        True,
    )
    assert (careful["lift"]["value"], careful["lift"]["cases"]) == (round(6 / 7, 4), 7)
    assert {
        each["label"]: (each["without_skill"], each["with_skill"], each["effect"])
        for each in careful["failure_labels"]
    } == {
        "TRUNCATED": (1, 0, "removed"),
        "MISSING_TOKEN": (2, 0, "removed"),
        "SIGNATURE_MISMATCH": (1, 0, "removed"),
        "MUTATED_TOKEN": (1, 0, "removed"),
        "OTHER": (2, 0, "removed"),
        "MISSING_CONSTRAINT": (0, 1, "caused"),
    }
    by_category = {name: lift["value"] for name, lift in careful["lift_by"]["category"].items()}
    assert by_category == {"validity": 1, "integrity": 1, "both": 0.5}
    assert careful["cost_efficiency"]["classification"] == "TRADEOFF"

    assert (idle["verdict"], idle["lift"]["value"], idle["reaches_min_lift"]) == ("inconclusive", 0, False)
    assert {each["effect"] for each in idle["failure_labels"]} == {"same"}
    assert idle["cost_efficiency"]["classification"] == "PARETO_WORSE"
    assert careful["activation"] == idle["activation"] == {"loaded": 7, "episodes": 7}

    conditions = ran.json["conditions"]
    assert [each["passes"] for each in conditions] == [0, 6, 0]
    assert conditions[1]["strict_pass_rate"]["value"] == round(6 / 7, 4)
    assert [each["mean_total_tokens"] for each in conditions] == [300, 450, 450]  # 150 an answer
    assert not any(ADVICE in request.text for request in server.requests if not request.tool_results)

    asked = len(server.requests)
    assert cli("bench", "--from-logs=logs", "--min-lift=5", "--format=json").json == ran.json
    assert cli(*words, "--min-lift=5", "--format=json", "--resume").json == ran.json
    assert len(server.requests) == asked

    assert json.loads(Path("careful/evals/bench.json").read_bytes())["comparisons"] == [careful]
    included = cli("report", "careful", "--include-bench", "--format=json").json["bench"]
    assert (included["comparisons"][0]["lift"], included["notes"]) == (careful["lift"], [])
