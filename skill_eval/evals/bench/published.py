"""The pass rates in ContractBench's README at the pinned commit: 33 tasks, 3 repeats, the paper's runner."""

from __future__ import annotations

import re

SOURCE = "ContractBench's README (Wang et al., arXiv:2605.17281)"
TASKS = 33
PASS_RATES = {
    "Claude Opus 4.6": 0.778,
    "GPT-5.2": 0.748,
    "Qwen3.5-397B-A17B": 0.707,
    "GPT-5": 0.707,
    "Claude Sonnet 4.5": 0.697,
    "Qwen3.5-27B": 0.646,
    "MiniMax-M2.5": 0.626,
    "MiniMax-M2.1": 0.606,
    "Qwen3.5-9B": 0.566,
    "MiniMax-M2": 0.535,
    "Gemini 2.5 Pro": 0.515,
    "GPT-5.1": 0.485,
    "Mistral-Small-4": 0.424,
    "Gemma-4-26B-A4B": 0.384,
    "Gemma-4-31B": 0.374,
    "Ministral-3-14B": 0.283,
    "GPT-4o": 0.232,
    "Qwen2.5-72B-Instruct": 0.232,
    "Gemini 2.5 Flash": 0.192,
    "Llama-3.3-70B-Instruct": 0.071,
}


def published_name(model: str) -> str | None:
    """Of an Inspect model such as `anthropic/claude-sonnet-4-5-20250929`. A near name is another model."""
    undated = re.sub(r"-20\d\d-?\d\d-?\d\d$", "", model.rpartition("/")[2])
    return next((name for name in PASS_RATES if _words(name) == _words(undated)), None)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", name.lower())
