"""What the agent did, as the judge may see it: with nothing that tells which arm the trial is in."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from skill_eval.agents.protocol import ToolCall, UserTurn
from skill_eval.agents.tool_names import common_name, input_text
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.grading.work import Work
from skill_eval.skill.manifest import MANIFEST

Action = dict[str, str]

_AGENT_FOLDER = r"\.(?:agents|claude|codex|gemini|opencode)"
_IN_A_LISTING = re.compile(rf"(?<![\w.-]){_AGENT_FOLDER}(?:[/\\:]|\s*$)")
_WORD = re.compile(r"""[^\s'"=]+""")
_WRAPPED = re.compile(r"""\S*sh -l?c (['"])(.*)\1""", re.S)
_CHAINED = re.compile(r"(&&|\|\||[;\n])")
_ONLY_READS = re.compile(r"\s*(?:cat|sed|head|tail|nl|less|ls|find|grep|rg|wc|tree|sort)\s[^>]*")
_DISCARDED = re.compile(r"\d?>(?:&\d| ?/dev/null)")
_READING_TOOLS = ("Read", "Glob", "Grep")


def actions_of(work: Work) -> list[Action]:
    """The calls and the user's turns, in order. Remarks between calls stay out: they announce the skill."""
    inside = _skill_paths(work.skills)
    actions: list[Action] = []
    steps = work.steps or work.tool_calls
    for before, step in zip([None, *steps], steps, strict=False):
        if isinstance(step, UserTurn):
            actions += [{"agent_said": before}] if isinstance(before, str) else []
            actions.append({"user_said": step.message})
        elif isinstance(step, ToolCall) and (action := _shown(step, inside)):
            actions.append(action)
    return actions


def _skill_paths(skills: Sequence[str]) -> re.Pattern[str]:
    """Where a path enters an installed skill."""
    named = "".join(rf"|(?<![\w.-])skills[/\\]+{re.escape(name)}(?![\w.-])" for name in skills)
    return re.compile(rf"(?:{_AGENT_FOLDER}[/\\]+skills?\b(?:[/\\]+[\w.*-]+)?{named})[/\\]*")


def _shown(call: ToolCall, inside: re.Pattern[str]) -> Action | None:
    tool, given = common_name(call.name), call.input
    in_the_skill = bool(inside.search(input_text(call)))
    if tool == "Skill" or (in_the_skill and tool in _READING_TOOLS):
        return None
    command = given.get("command") or given.get("cmd")
    output = "\n".join(
        line for line in call.output.split("\n") if not (_IN_A_LISTING.search(line) and _is_a_path(line))
    )
    if tool == "Bash" and isinstance(command, str):
        wrapped = _WRAPPED.fullmatch(command)
        text = whole = wrapped[2] if wrapped else command
        if in_the_skill and ((text := _without_loading(whole, inside)) != whole or MANIFEST in text):
            output = "[not shown]"  # the skill's text is mixed into it
        if not text:
            return None
    else:
        text = json.dumps(given, ensure_ascii=False)

    def plain(said: str) -> str:
        return mask_secrets(_WORD.sub(lambda word: inside.split(word[0])[-1] or ".", said))

    return {"tool": tool, "input": plain(text), "status": call.status, "result": plain(output)}


def _is_a_path(line: str) -> bool:
    """A line of `find` or `ls -l`, and not a message that happens to name a script of the skill."""
    return len(line.split()) == 1 or bool(re.match(r"d[rwx-]{9}", line))


def _only_reads(pipeline: str) -> bool:
    return all(_ONLY_READS.fullmatch(f"{stage} ") for stage in _DISCARDED.sub("", pipeline).split(" | "))


def _without_loading(command: str, inside: re.Pattern[str]) -> str:
    """Running the skill's script is work, and stays. Reading the skill's files is loading it."""
    pieces = _CHAINED.split(command)
    kept, entered = [], False
    for joint, part in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if part.split()[:1] == ["cd"]:
            entered = bool(inside.search(part))
        if not ((entered or inside.search(part)) and _only_reads(part)):
            kept.append((joint, part))
    if len(kept) == len(pieces[::2]):
        return command
    if all(
        part.split()[:1] in ([], ["cd"], ["pwd"], ["echo"], ["true"]) and ">" not in part for _, part in kept
    ):
        return ""
    return "".join([kept[0][1], *(joint + part for joint, part in kept[1:])]).strip()
