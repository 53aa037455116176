"""Library calls that run code or start a program."""

from __future__ import annotations

import re

from skill_eval.audit.code.effects import source
from skill_eval.audit.code.events import Kind, Started
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.library import commands
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.code.values import Value, derived, either, joined
from skill_eval.skill.languages import Language

_RUNS_FILE = names("run_path spec_from_file_location sourcefileloader cdll startfile fork load_source")
_STARTS = (
    r"subprocess\.(?:run|call|popen|check_\w+|get\w*output)"
    r"|os\.(?:system|popen|execute|exec[lv]\w*|spawn\w+|posix_spawnp?)"
    r"|pty\.spawn|pexpect\.(?:run|spawn)\w*|asyncio\.create_subprocess_\w+"
    r"|(?:child_process|shelljs|bun)\.(?:exec|spawn)\w*|execa[.\w]*|(?:zx\.|bun\.)?\$|deno\.command"
    r"|system|shell_exec|passthru|execsync|spawnsync|exec\.command|diagnostics\.process\.start"
)
_SHELLS = names("sh bash zsh dash ash ksh cmd powershell pwsh")
_NO_RESULT = Value(ref="process()")


def handler_for(ref: str, method: str) -> Handler | None:
    if method in _RUNS_FILE:
        return _run_file
    if re.fullmatch(_STARTS, ref):
        return _start
    return _BY_NAME.get(ref) or _BY_METHOD.get(method)


def _evaluate(call: Invocation) -> Value:
    code = call.positional[-1] if call.callee.ref == "function" and call.positional else call.first
    language = call.scope.module.language
    if call.callee.ref == "exec" and language is not Language.PYTHON:
        language = Language.SHELL
    return call.scope.analysis.run_code(code, language, call.scope, call.at, inline=True)


def _load_code(call: Invocation) -> None:
    # A pickle is binary, so base64 around one is packing and no disguise.
    call.world.execute(
        call.first.without(Kind.DECODED) if "pickle" in call.callee.ref else call.first, call.step
    )


def _run_file(call: Invocation) -> None:
    call.world.execute(either([call.world.stored(path) for path in call.positional]), call.step)


def _take_over_stream(call: Invocation) -> None:
    for connection in call.first.marked(Kind.SOCKET):
        call.world.remote_shell(connection, call.step)


def _pipe(call: Invocation) -> None:
    if call.first.marked(Kind.SHELL):
        call.world.execute(call.owner, call.step)


def _feed(call: Invocation) -> None:
    if call.owner.marked(Kind.SHELL):
        call.world.execute(call.arguments, call.step)


def _start(call: Invocation) -> Value:
    analysis = call.scope.analysis
    command = either([call.first, *call.arguments.named("args")])
    listed = [
        item
        for given in call.positional[1:]
        if not any(given.keys) and not given.code
        for item in given.items or [given]
    ]
    if call.method.startswith(("execv", "execl", "spawnl", "spawnv", "posix")):
        listed = listed[1:]  # the program's name is given twice
    outer = analysis.stdin, analysis.world.disk.folder
    analysis.stdin = either(call.option("input", "stdin", "stdio"))
    for folder in call.option("cwd"):
        analysis.world.disk.change_folder(folder.text)
    lists = [list(shape.items) for shape in (command, *command.others) if shape.items]
    if not lists and listed and (" " not in command.text or call.argument(1).items):
        lists = [[command, *listed]]
    for program in call.option("executable") if call.world.is_wary else ():
        analysis.started.setdefault(call.step.file, []).append(Started(call.step.offset, [program]))
    outputs = [commands.run(words, call.scope, call.at) for words in lists]
    if not lists or (not command.is_unknown and command.items):
        outputs.append(
            analysis.run_code(joined([command, *listed], " "), Language.SHELL, call.scope, call.at)
        )
    analysis.stdin, analysis.world.disk.folder = outer
    if analysis.tracer:
        analysis.tracer.use(call.arguments)
    result = derived(outputs)
    for target in call.option("stdout"):
        call.world.write(target, result, call.step, is_open=True)
    program, *rest = lists[0] if lists else [command]
    if commands.program_name(program) in _SHELLS and all(
        word.text == "-i" or word.is_unknown for word in rest
    ):
        result = result.plus(source(Kind.SHELL, "", call.step, "starts a shell"))
    return result if result.marks else _NO_RESULT


_BY_NAME: dict[str, Handler] = by_name(
    {
        "eval exec execfile function vm.runinthiscontext vm.runinnewcontext vm.runincontext vm.script "
        "vm.compilefunction scriptblock.create instance_eval": _evaluate,
        "pickle.loads pickle.load marshal.loads dill.loads reflection.assembly.load": _load_code,
        "os.dup2": _take_over_stream,
    }
)
_BY_METHOD: dict[str, Handler] = by_name({"pipe": _pipe, "write communicate end": _feed})
