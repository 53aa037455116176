"""Inspect hands some of an API's errors back as if the model had said them."""

from __future__ import annotations

from inspect_ai.model import ModelOutput

_WIDTH = 300


def rejection(output: ModelOutput, answered_before: bool) -> str | None:
    """What the API objected to, if this output is its error. A refusal that the model wrote is an answer."""
    if output.empty:
        return output.error
    said = " ".join((output.error or output.completion).split())[:_WIDTH]
    if output.stop_reason == "model_length":
        what = "The conversation outgrew" if answered_before else "The first request does not fit"
        return f"{what} the model's context window: {said}"
    was_generated = output.usage is not None and output.usage.total_tokens > 0
    if output.error or (output.stop_reason == "content_filter" and not was_generated):
        return f"The model's API rejected the request: {said}"
    return None
