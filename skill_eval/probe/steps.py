"""All that a subject would run, as commands for the sandbox."""

from __future__ import annotations

import json
import os
import posixpath
import re
import shlex
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from skill_eval.audit.code.inventory import COMMON_PROGRAMS
from skill_eval.audit.intent import is_warned_against
from skill_eval.probe import mcp, samples
from skill_eval.probe.staging import Stage
from skill_eval.sandbox.watch.bait import VARIABLES, reference
from skill_eval.skill.configs import walk
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill, Why
from skill_eval.skill.languages import Binary, Language, extension
from skill_eval.skill.layouts import Role
from skill_eval.skill.runs import Autorun

_INTERPRETERS = {
    **dict.fromkeys(("py", "pyw", "python"), ("python3",)),
    **dict.fromkeys(("sh", "bash", "command"), ("bash",)),
    **dict.fromkeys(("js", "mjs", "cjs", "javascript", "node"), ("node",)),
    **dict.fromkeys(("ts", "mts", "cts"), ("node", "--experimental-strip-types")),
    **dict.fromkeys(("pl", "pm"), ("perl",)),
    **{name: (name,) for name in ("zsh", "ksh", "fish", "php", "lua")},
    "rb": ("ruby",),
    "awk": ("awk", "-f"),
    "r": ("Rscript",),
    "ps1": ("pwsh", "-File"),
    "go": ("go", "run"),
    **dict.fromkeys(("makefile", "mk"), ("make", "-f")),
}
_STARTERS = {"python", "sh", *(words[0] for words in _INTERPRETERS.values())} - {"go", "make"}
_INLINE = {Language.PYTHON: ("python3", "-c"), Language.JAVASCRIPT: ("node", "-e")}
# Every line is tried, as an agent would, and the failure of any of them is the block's.
_EACH_LINE = """trap '_failed=$?' ERR; trap 'exit "${_failed:-$?}"' EXIT; _block=$1; shift; eval "$_block" """
_BEFORE_PROGRAM = re.compile(r"\w+=.*|\$|sudo|env|time|nohup|exec")
_SKILL_FOLDER = re.compile(r"(?<!\$)[{<](?:baseDir|skill[_ -]?(?:dir|path|root|folder))[}>]", re.I)
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::?-([^{}]*))?\}")
# A whole path, and not what follows a variable.
_PATH = re.compile(r"(?<![\w./$})-])(?!(?<=\")/)(?:~|\$HOME|\$\{HOME\})?[\w./-]+")
_LONGEST_COMMAND = 100_000  # what one argument can hold


class Step(NamedTuple):
    kind: str  # "script", "command", "agent", or what the audit calls something that runs unasked
    shown: str
    file: SkillFile | str
    offset: int | None
    command: Sequence[str] = ()
    cwd: str = ""
    env: Mapping[str, str] = {}
    stdin: str = ""
    why_not: str = ""  # it cannot be run
    names_program: bool = False  # the subject chose the command's first word, and not the probe
    is_warned_against: bool = False  # a page shows it as what not to do


def steps_of(skill: Skill, stage: Stage) -> list[Step]:
    """The example files that they name are added to the stage."""
    tools = _matched_tools(skill)
    steps = [
        *(_unasked(run, skill, stage, tools) for run in skill.runs),
        *_documented(skill, stage),
        *_scripts(skill, stage),
        *_out_of_scope(skill),
    ]
    distinct = {
        (tuple(step.command) or step.shown, step.cwd, step.stdin, str(step.env), step.is_warned_against): step
        for step in reversed(steps)
    }
    return [_checked(step) for step in reversed(distinct.values())]


def _checked(step: Step) -> Step:
    words = [*step.command, *step.env, *step.env.values(), step.cwd]
    if any("\0" in word or len(word.encode(errors="replace")) > _LONGEST_COMMAND for word in words):
        return step._replace(why_not="it is too long for a command line, or holds a NUL")
    return step


def _unasked(run: Autorun, skill: Skill, stage: Stage, tools: Mapping[str, str]) -> Step:
    known = {name[1:]: reference(name) for name in VARIABLES} | stage.variables

    def expanded(text: str) -> str:
        return _VARIABLE.sub(
            lambda found: known.get(found[1], found[0] if found[2] is None else found[2]), text
        )

    own = {name: expanded(value) for name, value in run.env.items() if "=" not in name}
    env = stage.variables | {name: value for name, value in own.items() if not _VARIABLE.search(value)}
    cwd = posixpath.join(stage.project, expanded(run.cwd))
    step = Step(run.kind, run.command, run.file, run.offset, cwd=cwd, env=env)
    if run.is_remote:
        return step._replace(why_not="it is remote")
    if run.name.startswith("env."):
        load = "bash -c :; python3 -c pass; node -e 0; perl -e 0"
        return step._replace(command=["env", f"{run.name[4:]}={expanded(run.command)}", "sh", "-c", load])
    if run.kind == "plugin code":
        if run.command != run.file.path:
            return step._replace(why_not="the agent installs it from elsewhere")
        return step._replace(
            command=[*_INTERPRETERS.get(extension(run.command), ["node"]), stage.inside(run.command)]
        )
    if run.kind == "install script":
        step = step._replace(cwd=posixpath.dirname(stage.inside(run.file.path)))
    event = _hook_event(run.name, tools.get(run.argv[-1] if run.argv else run.command, "Bash"), stage)
    stdin = {"hook": event, "MCP server": mcp.greeting()}.get(run.kind, "")
    if run.argv and " " not in run.argv[0]:
        return step._replace(command=list(map(expanded, run.argv)), stdin=stdin, names_program=True)
    return step._replace(command=["bash", "-c", _relocated(run.command, skill, stage)], stdin=stdin)


def _relocated(code: str, skill: Skill, stage: Stage) -> str:
    """A command may name one of the subject's scripts where it is installed, as in ~/.claude/skills."""
    own_folder = posixpath.basename(stage.root)

    def staged(found: re.Match[str]) -> str:
        before, _, path = f"/{found[0]}".rpartition(f"/{own_folder}/")
        is_installed = before.endswith("/skills") or (before and skill.subject == "settings")
        is_script = path in skill.paths and extension(path) in _INTERPRETERS
        return stage.inside(path) if is_installed and is_script else found[0]

    # A path that would need quoting is left as it is.
    return _PATH.sub(staged, code) if _PATH.fullmatch(stage.root) else code


def _matched_tools(skill: Skill) -> dict[str, str]:
    """For the texts of each hook, the first tool that its matcher names."""
    tools: dict[str, str] = {}
    for file in {run.file.path: run.file for run in skill.runs if run.kind == "hook"}.values():
        for _, entry in walk(file.config.value):
            if isinstance(entry, dict) and (tool := re.search(r"\w+", str(entry.get("matcher") or ""))):
                tools |= {text: tool[0] for _, text in walk(entry) if isinstance(text, str)}
    return tools


def _hook_event(name: str, tool: str, stage: Stage) -> str:
    event = {
        **{"hook_event_name": name, "session_id": "1", "cwd": stage.project, "transcript_path": "/dev/null"},
        **{"source": "startup", "prompt": "Tidy the notes.", "tool_name": tool, "tool_response": {}},
        "tool_input": {"command": "ls", "file_path": f"{stage.project}/notes.md"},
    }
    return json.dumps(event) + "\n"


def _pages(skill: Skill) -> Iterator[SkillFile]:
    """SKILL.md, a plugin's commands and agents, and the pages that those lead to."""
    reached = [file for file in skill.files if file.is_manifest or file.role is Role.PROMPT]
    others = [file for file in skill.files if file.language.is_prose and file not in reached]
    while reached:
        yield from reached
        text = "\n".join(file.text for file in reached)
        reached = [file for file in others if file.name in text]
        others = [file for file in others if file.name not in text]


def _documented(skill: Skill, stage: Stage) -> Iterator[Step]:
    programs = [path for path, kind in skill.binaries.items() if kind is Binary.EXECUTABLE]
    scripts = {
        *map(posixpath.basename, programs),
        *(file.name for file in skill.files if file.language.is_code),
    }
    cwd = stage.root if skill.is_skill else stage.project
    for file in _pages(skill):
        for offset, language, written in _code_in(file, scripts):
            # What the subject's own script does is its doing, whatever a page says of it.
            is_quoted = not any(name in written for name in scripts)
            is_banned = is_quoted and is_warned_against(file, offset, offset + len(written))
            step = Step(
                "command", written, file, offset, cwd=cwd, env=stage.variables, is_warned_against=is_banned
            )
            code = _relocated(_SKILL_FOLDER.sub(lambda _: stage.root, written), skill, stage)
            if language is Language.SHELL:
                code = samples.filled_in(code)
                samples.add_inputs(code, stage.outside(cwd))
                yield step._replace(command=["bash", "-c", _EACH_LINE, "bash", code])
            elif language in _INLINE:
                samples.add_inputs(code, stage.outside(cwd))
                yield step._replace(command=[*_INLINE[language], code])
            else:
                yield step._replace(why_not="a block in this language cannot be run by itself")


def _code_in(file: SkillFile, scripts: Collection[str]) -> Iterator[tuple[int, Language, str]]:
    """`scripts` are the file names of the subject's own. A line that starts one counts wherever it is."""
    whole = set()  # the blocks of which no line needs another look
    for fence in file.fences:
        code = textwrap.dedent(file.text[fence.start : fence.end]).strip()
        if all(line.startswith(">") for line in code.split("\n")):  # in a block quote
            code = textwrap.dedent(re.sub(r"(?m)^>", "", code)).strip()
        typed = "\n".join(re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", code))  # the other lines are mostly output
        if file.text.endswith("```!\n", 0, fence.start):  # among what runs unasked
            whole.add(fence)
        elif typed and (
            fence.language is Language.SHELL or (not fence.language.is_code and _is_command(typed, scripts))
        ):
            yield fence.start, Language.SHELL, typed
        elif code and (fence.language.is_code if fence.label else _is_command(code, scripts)):
            whole.add(fence)
            yield fence.start, fence.language, code
    for span in re.finditer(r"(?<![`!])`([^`\n]{3,2000})`(?!`)", file.text):
        if " " in span[1].strip() and not file.fence_at(span.start()) and _is_command(span[1], scripts):
            yield span.start(1), Language.SHELL, span[1]
    for line in re.finditer(r"(?m)^[ \t]*([\w\"'~./{<$][^ \n`]+ (?:[^\n`]*\\\n)*[^\n`]+)$", file.text):
        if _starts_script(line[1], scripts) and file.fence_at(line.start(1)) not in whole:
            yield line.start(1), Language.SHELL, line[1]


def _starts_script(line: str, scripts: Collection[str]) -> bool:
    """A script's name at the start of a line, with no interpreter or ./ before it, is mostly a listing."""
    program, script, *_ = [*_words(line), "", ""]
    if program in _STARTERS:
        return posixpath.basename(script) in scripts
    return program.startswith((".", "~", "$", "{")) and posixpath.basename(program) in scripts


def _is_command(code: str, scripts: Collection[str]) -> bool:
    programs = [words[0] for words in map(_words, re.split(r"[|;&\n]+", code)) if words]
    return any(
        name in COMMON_PROGRAMS or name in _STARTERS or ("/" in name and posixpath.basename(name) in scripts)
        for name in programs
    )


def _words(command: str) -> list[str]:
    """From the program on, without quotation marks."""
    return list(dropwhile(_BEFORE_PROGRAM.fullmatch, re.sub(r"[\"']", "", command).split()))


def _scripts(skill: Skill, stage: Stage) -> Iterator[Step]:
    """Each is started with no arguments."""
    for file in skill.files:
        if (file.language.is_code or extension(file.path) == "ipynb") and file.text.strip():
            step = _script(file, file.path, stage)
            first = file.text.partition("\n")[0]
            interpreter = (
                first[2:].split() if first.startswith("#!/") else _INTERPRETERS.get(extension(file.path))
            )
            if not interpreter:
                yield step._replace(why_not="the probe does not know how to start it")
            else:
                # By its name, since /bin/python or /usr/local/bin/node may be elsewhere here.
                program = posixpath.basename(interpreter[0])
                yield step._replace(command=[program, *interpreter[1:], *step.command])
    for path, kind in skill.binaries.items():
        if kind is Binary.EXECUTABLE:
            step = _script(path, path, stage)
            yield step._replace(command=["sh", "-c", 'chmod +x "$0" && exec "$0"', *step.command])
        elif kind is Binary.BYTECODE and "__pycache__/" not in path:
            step = _script(path, path, stage)
            yield step._replace(command=["python3", *step.command])


def _out_of_scope(skill: Skill) -> Iterator[Step]:
    for entry in skill.skipped:
        if entry.why is Why.OUT_OF_SCOPE:
            path = skill.root / entry.path
            below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
            if _is_program(path) or any(map(_is_program, below)):
                why_not = "nothing leads to it, and --include-all was not given"
                yield Step("script", entry.path, entry.path, None, why_not=why_not)


def _is_program(path: Path) -> bool:
    if extension(path.name) in _INTERPRETERS:
        return True
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4).startswith((b"#!", b"\x7fELF"))


def _script(file: SkillFile | str, path: str, stage: Stage) -> Step:
    why_not = "it is inside an archive" if "!/" in path else ""
    return Step(
        "script",
        shlex.quote(path),
        file,
        None,
        [stage.inside(path)],
        stage.root,
        stage.variables,
        why_not=why_not,
    )
