"""Helpers for tests that run real sandboxes under a scripted model."""

import contextlib
import os
import shutil
import tempfile

import inspect_ai
import psutil
import pytest
from inspect_ai.dataset import MemoryDataset
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from contractbench_inspect._assets import PRACTICE_DIR
from contractbench_inspect.sandbox import sandbox_status
from contractbench_inspect.sandbox.bwrap_provider import BubblewrapSandbox

EACH_SANDBOX = ["bwrap", pytest.param("docker", marks=pytest.mark.docker)]
_ENGINE_GIVEN = bool(os.environ.get("DOCKER_HOST"))


def require(sandbox):
    if sandbox == "docker" and not _ENGINE_GIVEN:
        pytest.skip("set DOCKER_HOST to the engine that these tests may use")
    status = sandbox_status(sandbox)
    if not status.usable:
        pytest.skip(status.problem)


@contextlib.asynccontextmanager
async def bwrap_sandboxes(config=None):
    sandboxes = await BubblewrapSandbox.sample_init("test", config, {})
    try:
        yield sandboxes
    finally:
        await BubblewrapSandbox.sample_cleanup("test", config, sandboxes, False)


def scripted(steps_for):
    """A model that takes the steps `steps_for(user_message)`, then finishes.

    A step is a bash command, or a (tool, arguments) pair.
    """

    def answer(messages, tools, tool_choice, config):
        steps = steps_for(next(message.text for message in messages if message.role == "user"))
        taken = sum(message.role == "assistant" for message in messages)
        step = steps[taken] if taken < len(steps) else ("submit", {"answer": "done"})
        name, arguments = ("bash", {"command": step}) if isinstance(step, str) else step
        if name == "submit" and name not in [tool.name for tool in tools]:
            output = ModelOutput.from_content("mockllm", "done")
        else:
            output = ModelOutput.for_tool_call("mockllm", name, arguments)
        output.usage = ModelUsage(
            input_tokens=1, output_tokens=1, total_tokens=2
        )  # Or it fetches a tokenizer.
        return output

    return get_model("mockllm/model", custom_outputs=answer, memoize=False)


def evaluate(task, model="none", **options):
    with tempfile.TemporaryDirectory() as log_dir:
        (log,) = inspect_ai.eval(task, model=model, log_dir=log_dir, display="none", **options)
        return read_eval_log(log.location, resolve_attachments=True)


def play(task, scenes, **options):
    """Run {scene: (task name, steps)} in one eval, and return its samples by scene."""
    samples = {sample.id: sample for sample in task.dataset}
    task.dataset = MemoryDataset(
        [
            samples[name].model_copy(update={"id": scene, "input": scene})
            for scene, (name, _) in scenes.items()
        ]
    )
    log = evaluate(task, scripted(lambda scene: scenes[scene][1]), **options)
    assert len(log.samples) == len(scenes), log.error
    return {sample.id: sample for sample in log.samples}


def score_of(sample):
    assert sample.error is None, sample.error.traceback
    (score,) = sample.scores.values()
    return score


def outcome(sample):
    score = score_of(sample)
    return score.value, *(score.metadata[key] for key in ("reward", "strict", "failure_label"))


def metrics_of(log):
    return {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def tool_outputs(sample):
    return [message.text for message in sample.messages if message.role == "tool"]


def solution(name):
    return (PRACTICE_DIR / name / "solution/solve.sh").read_text()


def own_task(root, name, changes=None):
    """A copy of a practice task with some files replaced."""
    shutil.copytree(PRACTICE_DIR / "shared", root / "shared", dirs_exist_ok=True)
    shutil.copytree(PRACTICE_DIR / "sign-raw-body", root / name)
    for file, text in (changes or {}).items():
        (root / name / file).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root / name


def processes_marked(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]
