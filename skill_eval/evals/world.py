"""What a case or a query has around its prompt. Both arms get all of it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.agents.protocol import MockServer
from skill_eval.errors import SkillEvalError
from skill_eval.evals.entries import Entry
from skill_eval.evals.inputs import PLUGIN_MANIFEST, InputFinder, Inputs
from skill_eval.evals.mocks import read_mocks
from skill_eval.skill.manifest import MANIFEST, Manifest, decode

LONGEST_TIMEOUT = 3600
MOST_TURNS = 50
# At the top of an eval file, these hold for each entry that does not set its own.
SHARED_KEYS = (
    *("setup", "scaffold_script", "mcp_mocks", "skills", "plugins"),
    *("env", "timeout", "timeout_seconds", "tags"),
)
_SNIPPET = re.compile(r"(?<![^\s(])!`|```!")
_NO_CHARACTER = re.compile(r"[\0\ud800-\udfff]")  # JSON can spell these, but no process can be given them
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# These choose where an agent sends its key, whom it trusts, or what code it loads as it starts.
_STEERS_THE_AGENT = re.compile(
    r"(?!EVAL_|NODE_ENV$)(?:"
    r"(?:ANTHROPIC|CLAUDE|OPENAI|OPENROUTER|CODEX|CHATGPT|GEMINI|GOOGLE|GCLOUD|GCE_|CLOUDSDK|CLOUD_|VERTEX"
    r"|CODE_ASSIST|OPENCODE|AZURE|AWS|OLLAMA|INSPECT|OTEL|RELAY|SANDBOX|SEATBELT|NODE|NPM_CONFIG|BUN_|LD_|DYLD_"
    r"|XDG_|SSL|OPENSSL|GCONV|BASH|PYTHON|GIT_(?:CONFIG|DIR|WORK|EXEC|SSH|INDEX|COMMON|OBJECT)).*"
    r"|.*(?:PROXY|(?<![A-Z])BASE_URL|BASEURL|API_?BASE_URL|API_BASE|ENDPOINT|CA_BUNDLE|RESOURCE_NAME)"
    r"|HOME|PATH|PATHEXT|PWD|SHELL|ENV|ZDOTDIR|COMSPEC|TMPDIR|TEMP|TMP|USERPROFILE|(?:LOCAL)?APPDATA"
    r"|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS)",
    re.I,
)
_HARMLESS = re.compile(
    r"EVAL_.*|LC_.*|LANG|LANGUAGE|TZ|CI|TERM|COLUMNS|LINES|NO_COLOR|DEBUG|NODE_ENV|EDITOR|PAGER"
)


@dataclass(frozen=True)
class World:
    setup: tuple[str, ...] = ()  # shell commands
    scaffold_script: Path | None = None  # runs before them
    turns: tuple[str, ...] = ()  # the user's messages after the prompt
    mcp_mocks: tuple[MockServer, ...] = ()
    skills: tuple[Path, ...] = ()
    plugins: tuple[Path, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None
    tags: tuple[str, ...] = ()
    self_starting: tuple[str, ...] = ()  # the keys that bring a skill with hooks or commands of its own

    @property
    def needing_trust(self) -> list[str]:
        """The keys in use that run commands or change the agent's environment."""
        keys = [key for key in ("setup", "scaffold_script", "env", "plugins") if getattr(self, key)]
        return [*keys, *self.self_starting]

    @property
    def replaced_variables(self) -> list[str]:
        """Those of the user's own. An agent's settings can take its address from a variable of any name."""
        changed = [name for name, value in self.env.items() if os.environ.get(name, value) != value]
        return [name for name in changed if not _HARMLESS.fullmatch(name)]

    @property
    def needing_a_built_in_agent(self) -> list[str]:
        """A custom runner is told of one skill, so in the baseline it would be told of another."""
        return [key for key in ("turns", "mcp_mocks", "env", "skills", "plugins") if getattr(self, key)]


def read_world(entry: Entry, finder: InputFinder, inputs: Inputs) -> World:
    turns = entry.texts(entry.key("turns", "follow_up_prompts"), '["Now commit it."]', one_will_do=True)
    if len(turns) > MOST_TURNS:
        raise SkillEvalError(f"{entry.where}: it has more than {MOST_TURNS} turns.")
    script = entry.get("scaffold_script") and entry.text("scaffold_script", '"scaffold.sh"')
    skills = finder.other_skills(entry.texts("skills", '["house-style"]', one_will_do=True), entry.where)
    plugins = entry.texts("plugins", '["../.."]', one_will_do=True)
    return World(
        setup=_setup(entry),
        scaffold_script=finder.script(script, entry.where) if script else None,
        turns=tuple(turns),
        mcp_mocks=read_mocks(entry),
        skills=skills,
        plugins=finder.plugins(plugins, entry.where),
        env=_variables(entry),
        timeout=_timeout(entry),
        tags=tuple(entry.texts("tags", '["smoke"]', one_will_do=True)),
        self_starting=_self_starting(skills, inputs),
    )


def _setup(entry: Entry) -> tuple[str, ...]:
    example = '["git init -q"]'
    commands = entry.texts("setup", example, one_will_do=True)
    for command in filter(_NO_CHARACTER.search, commands):
        raise entry.wrong("setup", "valid Unicode", command, example, suffix=" in it")
    return tuple(commands)


def _self_starting(skills: Sequence[Path], inputs: Inputs) -> tuple[str, ...]:
    """A prompt can call a skill by name, and Claude Code then runs its commands without asking the model.

    It also finds the skills in a subfolder's .claude, as soon as the prompt mentions a file there.
    """
    placed = {**inputs.files, **{path: inputs.files[flat] for path, flat in inputs.twins.items()}}
    brought = {
        "skills": [skill / name for skill in skills for name in (MANIFEST, PLUGIN_MANIFEST)],
        "files": [source for place, source in placed.items() if "/.claude/" in place.lower()],
    }
    return tuple(key for key, paths in brought.items() if any(map(_runs_commands, paths)))


def _runs_commands(path: Path) -> bool:
    if not path.is_file():
        return False
    page = Manifest(text := decode(path.read_bytes()), path.stem)
    has_hooks = "hooks" in page.fields or (page.errors and "hooks" in text)
    return bool(path.name == "plugin.json" or has_hooks or _SNIPPET.search(text))


def _variables(entry: Entry) -> dict[str, str]:
    example, variables = '{"TZ": "UTC"}', {}
    for name, value in entry.table("env", example).items():
        if not _VARIABLE.fullmatch(name):
            raise entry.wrong("env", "keyed by the names of variables", name, example)
        if not isinstance(value, (str, int, float)) or _NO_CHARACTER.search(str(value)):
            raise entry.wrong("env", "an object of strings", value, example, suffix=" in it")
        if _STEERS_THE_AGENT.fullmatch(name):
            raise SkillEvalError(
                f'{entry.where}: "env" may not set {name}, which could redirect the agent or its key.',
                "A name that begins with EVAL_ is always allowed.",
            )
        variables[name] = str(value).lower() if isinstance(value, bool) else str(value)
    return variables


def _timeout(entry: Entry) -> float | None:
    key = entry.key("timeout", "timeout_seconds")
    if (value := entry.get(key)) is None:
        return None
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = 0
    if not 0 < seconds <= LONGEST_TIMEOUT:
        raise entry.wrong(key, f"seconds, above 0 and at most {LONGEST_TIMEOUT}", str(value), "300")
    return seconds
