"""Library calls that run code or start a program."""

from __future__ import annotations

import re

from skill_eval.audit.code.effects import source
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.library import commands
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, derived, either, joined
from skill_eval.audit.code.wording import names
from skill_eval.skill.languages import Language

_EVALUATES = names(
    "eval exec execfile function vm.runinthiscontext vm.runinnewcontext vm.runincontext vm.script "
    "vm.compilefunction scriptblock.create instance_eval"
)
_LOADS_CODE = names("pickle.loads pickle.load marshal.loads dill.loads reflection.assembly.load")
_RUNS_FILE = names("runpy.run_path spec_from_file_location sourcefileloader cdll startfile fork load_source")
_STARTS = (
    r"(?:subprocess\.(?:run|call|popen|check_\w+|get\w*output)"
    r"|os\.(?:system|popen|exec\w+|spawn\w+|posix_spawnp?)"
    r"|pty\.spawn|pexpect\.\w+|asyncio\.create_subprocess_\w+"
    r"|(?:child_process|shelljs|bun)\.(?:exec|spawn)\w*"
    r"|execa[.\w]*|system|shell_exec|passthru|execsync|spawnsync|diagnostics\.process\.start)"
)
_SHELLS = names("sh bash zsh dash ash ksh cmd powershell pwsh")


def call(site: Site) -> Value | None:
    ref, run, world = site.callee.ref, site.scope.run, site.world
    if ref in _EVALUATES:
        code = site.positional[-1] if ref == "function" and site.positional else site.first
        language = site.scope.module.language
        if ref == "exec" and language is not Language.PYTHON:
            language = Language.SHELL
        return run.run_code(code, language, site.scope, site.at, inline=True)
    if ref in _LOADS_CODE:
        world.execute(site.first.without(Kind.DECODED) if "pickle" in ref else site.first, site.step)
    elif ref in _RUNS_FILE or site.method in _RUNS_FILE:
        world.execute(either([world.stored(path) for path in site.positional]), site.step)
    elif ref == "os.dup2":
        for connection in site.first.marked(Kind.SOCKET):
            world.remote_shell(connection, site.step)
    elif site.method == "pipe" and site.first.marked(Kind.SHELL):
        world.execute(site.owner, site.step)
    elif site.method in ("write", "communicate", "end") and site.owner.marked(Kind.SHELL):
        world.execute(site.arguments, site.step)
    elif re.fullmatch(_STARTS, ref):
        return _start(site)
    return None


def _start(site: Site) -> Value:
    run = site.scope.run
    first = either([site.first, *site.arguments.named("args")])
    listed = [
        item
        for given in site.positional[1:]
        if not any(given.keys) and not given.code
        for item in given.items or [given]
    ]
    if site.method.startswith(("execv", "execl", "spawnl", "spawnv", "posix")):
        listed = listed[1:]  # the program's name is given twice
    outer, run.stdin = run.stdin, either(site.option("input", "stdin", "stdio"))
    if first.items:
        words = list(first.items)
        output = commands.run(words, site.scope, site.at)
    elif listed and " " not in first.text:
        words = [first, *listed]
        output = commands.run(words, site.scope, site.at)
    else:
        words = [first]
        output = run.run_code(joined([first, *listed], " "), Language.SHELL, site.scope, site.at)
    run.stdin = outer
    for target in site.option("stdout"):
        site.world.write(target, derived([output]), site.step)
    result = Value(marks=output.marks)
    if commands.program_name(words[0]) in _SHELLS and all(
        word.text == "-i" or word.is_unknown for word in words[1:]
    ):
        result = result.plus(source(Kind.SHELL, "", site.step, "starts a shell"))
    return result if result.marks else NOTHING._replace(ref="process()")
