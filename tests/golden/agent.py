"""A scripted agent, written as a user would write a runner. No two of its figures are alike."""

import json
import re
from collections import Counter
from pathlib import Path

from skill_eval.agent_runner import AgentNotAvailableError, AgentRunner

# What each prompt is answered with, by the skill on offer. A list has an answer for each run.
ANSWERS = {
    "Count colours.txt.": {"tally": "words: 4 total", "rough": "About four.", None: "About four."},
    "Count one.": {"tally": "words: 1 total", "rough": "One.", None: "words: 1"},
    "Count two.": {"tally": "words: 2 total", "rough": "Two.", None: "Two."},
    "Count three.": {"tally": "words: 3", "rough": "Three.", None: "Three."},
    "Count five.": {"tally": "words: 5 total", "rough": "words: 5", None: "Five."},
    "Count six.": {"tally": "words: 6 total", "rough": "Six.", None: "Six."},
    "Count <b>seven</b> | all.": {"tally": "words: 7 total", "rough": "Seven.", None: "Seven."},
    "Count badly.": {"tally": "Many.", "rough": "words: 8 total", None: "words: 8"},
    "Count on a bad day.": {"tally": ["CRASH", "words: 9 total"], "rough": "CRASH", None: "words: 9"},
    "Count slowly.": {"tally": ["words: 10 total", "SLOW"], None: ["CRASH", "CRASH"]},
}
# The skill that each query loads, run by run.
LOADS = {
    "How many words are here?": ["tally", "tally", "tally"],
    "Tally this essay.": ["tally", None, "tally"],
    "Roughly how long is it?": ["rough", "rough", "tally"],
    "Is my abstract too long?": ["tally", "tally", "tally"],
    "Translate this word.": [None, None, None],
    "Count the sheep.": [None, "tally", "rough"],
    "Count during an outage.": ["tally", "CRASH", None],
}
TOKENS = {"tally": (1500, 80, 400), "rough": (700, 30, 0), None: (1000, 50, 200)}
SECONDS = {"tally": 3.5, "rough": 1.25, None: 2.0}
CALLS = Counter()  # of each prompt and skill, which tells the runs apart


class Scripted(AgentRunner):
    def check_available(self):
        pass

    def run_prompt(
        self, prompt, skill_path=None, workspace_dir=None, timeout=120, output_format="text", model=None
    ):
        skill = Path(skill_path).name if skill_path else None
        if skill and "Be vague." in (Path(skill_path) / "SKILL.md").read_text():
            skill = "rough"
        if prompt.startswith("You are improving"):
            return _reply("```\nAnswer with `words: N total`.\n```", [], (900, 40, 0)), "", 0, 1.5
        run = CALLS[prompt, skill]
        CALLS[prompt, skill] += 1
        if prompt in LOADS:
            return _decide(LOADS[prompt][run % 3])
        if prompt in ANSWERS:
            return _work(prompt, skill, run, Path(workspace_dir), timeout)
        return _judge(prompt)

    def parse_output(self, raw):
        return json.loads(raw)


class Missing(Scripted):
    def check_available(self):
        raise AgentNotAvailableError("claude", "Install it with `make agent`.")


def _reply(text, calls, tokens):
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens")
    return json.dumps(
        {"text": text, "tool_calls": calls, "token_counts": dict(zip(names, tokens, strict=True))}
    )


def _load(skill):
    return {"name": "Skill", "input": {"skill": skill}}


def _decide(skill):
    if skill == "CRASH":
        return "", "503 overloaded", 1, 0.5
    calls = [_load(skill)] if skill else []
    return _reply("Here you are.", calls, TOKENS[skill]), "", 0, SECONDS[skill]


def _work(prompt, skill, run, workspace, timeout):
    answer = ANSWERS[prompt][skill]
    if isinstance(answer, list):
        answer = answer[run % len(answer)]
    if answer == "CRASH":
        return "", "503 overloaded", 1, 0.5
    calls = []
    if skill and prompt != "Count three.":
        calls.append(_load(skill))
    if prompt == "Count colours.txt.":
        calls.append({"name": "Read", "input": {"file_path": "colours.txt"}})
        if skill == "tally":
            calls.append({"name": "Bash", "input": {"command": "wc -w colours.txt > count.txt"}})
            (workspace / "count.txt").write_bytes(b"4\n")
    fresh, written, cached = TOKENS[skill]
    reply = _reply(answer, calls, (fresh + 10 * len(prompt), written, cached))
    if answer == "SLOW":
        return reply, "timed out", -1, timeout
    return reply, "", 0, SECONDS[skill]


def _judge(prompt):
    if "words: 4" in prompt:
        verdict = {"passed": True, "quote": "words: 4", "evidence": "It gives a figure.", "confidence": 0.9}
    else:
        verdict = {"passed": False, "quote": "About", "evidence": "It hedges.", "confidence": 0.4}
    statements = re.findall(r"^(\d+)\. ", prompt.partition("\nSTATEMENTS\n")[2], re.M)
    verdicts = [{"index": int(number), **verdict} for number in statements]
    return _reply(json.dumps(verdicts), [], (300, 20, 0)), "", 0, 0.75
