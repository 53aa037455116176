"""The starter eval files. Their placeholders say what to write, and are never scored."""

from __future__ import annotations

import re
from typing import Any

from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.eval_schemas import EvalCase, TriggerQuery
from skill_eval.evals.cases import CASES_FILE, PLACEHOLDER, QUERIES_FILE

EvalFiles = dict[str, list[dict[str, Any]]]  # path in the skill -> entries

_OCCASION = re.compile(r"\buse (?:this skill |this |it )?(?:when|whenever|for|if)\b.*", re.I)


def scaffold(name: str, description: str) -> EvalFiles:
    about = mask_secrets(" ".join(description.split())) or name
    occasion = found.group() if (found := _OCCASION.search(about)) else about
    cases = [
        EvalCase(
            f"{name}-eval-1",
            _edit(f"an everyday task with its real input, that does not name the skill. The skill: {about}"),
            assertions=[
                f"contains '{_edit('a fact that a right answer must state')}'",
                _edit("a sentence for the judge, on what a good answer does"),
            ],
        ),
        EvalCase(
            f"{name}-eval-2",
            _edit(f"a task that an agent gets wrong without {name}"),
            assertions=[f"does not contain '{_edit('the mistake that it makes')}'"],
        ),
    ]
    queries = [
        TriggerQuery(_edit(f"a request as a user would type it. The skill: {about}"), True),
        TriggerQuery(_edit(f"a request for the same need in other words than these: {occasion}"), True),
        TriggerQuery(_edit(f"a near miss, with some of these words but another need: {occasion}"), False),
        TriggerQuery(_edit(f"a task next door to {name}, which it should leave alone"), False),
    ]
    return {
        CASES_FILE: [case.to_dict() for case in cases],
        QUERIES_FILE: [query.to_dict() for query in queries],
    }


def _edit(instruction: str) -> str:
    return f"{PLACEHOLDER}: {instruction}>>"
