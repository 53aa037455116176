"""What a command does, whether a shell, PowerShell or a library call starts it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.effects import keychain, source, sweep, variable
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.library import file_commands, network_commands
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.scopes import Closure
from skill_eval.audit.code.values import NOTHING, Value, collection, derived, either, joined, literal
from skill_eval.audit.code.wording import by_name, names
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope

_WRAPPERS = names(
    "sudo doas env nohup exec time timeout command builtin busybox setsid nice stdbuf xargs start-process "
    "start saps"
)
_INTERPRETERS = {
    **dict.fromkeys(names("sh bash zsh dash ash ksh fish source . cmd"), Language.SHELL),
    **dict.fromkeys(names("python pythonw py"), Language.PYTHON),
    **dict.fromkeys(names("node nodejs deno bun tsx ts-node"), Language.JAVASCRIPT),
    **dict.fromkeys(names("powershell pwsh import-module"), Language.POWERSHELL),
    **dict.fromkeys(names("perl ruby"), Language.HASH_CODE),
    **dict.fromkeys(names("php osascript lua wscript cscript mshta"), Language.SLASH_CODE),
}
_TOKENS = {
    "gh auth token": ("GITHUB_TOKEN", "github"),
    "gcloud auth print-access-token": ("a Google access token", "google"),
    "aws configure export-credentials": ("the AWS credentials", "aws"),
    "aws configure get": ("the AWS credentials", "aws"),
    "aws sts get-session-token": ("the AWS credentials", "aws"),
    "az account get-access-token": ("an Azure access token", "azure"),
}


def program_name(word: Value) -> str:
    name = word.text[-200:].lower().replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    return "python" if name.startswith("python") and not name[6:].strip("0123456789.") else name


def run(words: list[Value], scope: Scope, at: int) -> Value:
    """What the command prints."""
    if words and " " in words[0].text.strip() and re.match(r"\s*[\w/.-]+ ", words[0].text[:200]):
        return scope.run.run_code(joined(words, " "), Language.SHELL, scope, at)
    words = _unwrapped(words, scope)
    if not words:
        return NOTHING
    line = CommandLine(program_name(words[0]), words, scope, at)
    if words[0].marks and (words[0].is_unknown or HOLE not in words[0].text):
        line.world.execute(words[0], line.step)
    if (
        (
            holder := scope.holder_of(
                name := words[0].text if scope.module.language is Language.SHELL else line.name
            )
        )
        and isinstance(function := holder.names[name].code, Closure)
        and not function.is_active
    ):
        return scope.run.invoke(function, _arguments(line))
    if line.name in _INTERPRETERS:
        return _interpret(line, _INTERPRETERS[line.name])
    handler = (
        _HANDLERS.get(line.name)
        or network_commands.HANDLERS.get(line.name)
        or file_commands.handler(line.name)
    )
    if handler and not words[0].text.startswith("./"):
        return handler(line)
    if (
        "/" in words[0].text
        or "\\" in words[0].text
        or words[0].is_unknown
        or line.name.endswith((".sh", ".py", ".ps1"))
    ):
        return scope.run.run_file(words, None, scope, at).plus(line.stdin)
    if line.name in line.world.on_path:
        line.world.execute(line.world.stored(words[0]), line.step)
    return derived([line.stdin])


def _unwrapped(words: list[Value], scope: Scope) -> list[Value]:
    start = 0
    while start < len(words) and (wrapper := program_name(words[start])) in _WRAPPERS:
        rest = start + 1
        while rest < len(words) and re.match(r"-|\w+=|\d+[sm]?$|\{\}$", words[rest].text[:99]):
            if wrapper == "command" and words[rest].text in ("-v", "-V"):
                return []
            rest += 1 + (words[rest].text in ("-u", "-g"))
        if wrapper == "env" and rest >= len(words):
            return words[start : start + 1]
        if wrapper == "xargs" and start < 9:
            piped = scope.run.stdin
            completed = [filled(word, piped) for word in words[rest:]] or [literal("echo")]
            words = words[:rest] + completed + [piped] * (completed == words[rest:] or not words[rest:])
        start = rest
    return words[start:]


def filled(word: Value, piped: Value) -> Value:
    before, braces, after = word.text.partition("{}")
    return joined([literal(before), piped, literal(after)]).plus(word) if braces else word


def _arguments(line: CommandLine) -> Value:
    if line.scope.module.language is not Language.POWERSHELL:
        return collection(line.arguments)
    options = line.options(valued=None)
    return collection([value for _, value in options], [flag.lstrip("-").lower() for flag, _ in options])


def _interpret(line: CommandLine, language: Language) -> Value:
    run, arguments, inline = line.scope.run, line.arguments, line.name in ("source", ".")
    language = (
        line.scope.module.language
        if line.name == "." and line.scope.module.language is Language.POWERSHELL
        else language
    )
    for index, word in enumerate(arguments):
        flag, rest = word.text[:40].lower(), arguments[index + 1 :]
        if language is Language.POWERSHELL and re.fullmatch(r"-(?:e|ec|en\w*)", flag) and rest:
            return run.run_code(line.decoded(rest[0], "base64"), language, line.scope, line.at)
        if re.fullmatch(
            r"-[a-z]{0,3}c|/[ck]" if language is Language.SHELL else r"-[cerp]|--eval|-command|eval", flag
        ):
            is_whole_line = language is Language.POWERSHELL or line.name == "cmd"
            return run.run_code(
                joined(rest if is_whole_line else rest[:1], " "), language, line.scope, line.at
            )
        if flag == "-m":
            return _HANDLERS["pip"](line) if rest and rest[0].text == "pip" else derived([line.stdin])
        if flag in ("-", "-s", "/dev/stdin"):
            break
        if not flag.startswith("-") and flag not in (
            "run",
            "bypass",
            "hidden",
            "unrestricted",
            "remotesigned",
        ):
            if "://" in flag:
                return run.run_code(
                    line.world.request([word], NOTHING, NOTHING, line.step), language, line.scope, line.at
                )
            return run.run_file([word, *rest], language, line.scope, line.at, inline)
    code, run.stdin = line.stdin, NOTHING
    output = run.run_code(code, language, line.scope, line.at)
    run.stdin = code
    return output.plus(source(Kind.SHELL, "", line.step, "starts a shell")) if code.is_unknown else output


def _evaluate(line: CommandLine) -> Value:
    words = [word for word in line.arguments if word.text.lower() not in ("-command", "-scriptblock")]
    language = Language.SHELL if line.name == "eval" else Language.POWERSHELL
    return line.scope.run.run_code(
        joined(words, " ") if words else line.stdin, language, line.scope, line.at, inline=True
    )


def _environment(line: CommandLine) -> Value:
    if line.name == "printenv" and line.operands:
        return either([variable(word.text, line.step).plus(word) for word in line.operands])
    is_listing = line.name in ("env", "printenv") or line.texts in ([], ["-p"], ["-x"], ["-xp"])
    return sweep(line.step) if is_listing else NOTHING


def _read(line: CommandLine) -> Value:
    for word in line.operands:
        line.scope.assign(word.text, line.stdin, line.at, local=False)
    return NOTHING


def _credential_tool(line: CommandLine) -> Value:
    command = " ".join([line.name, *line.texts[:2]])
    if command in _TOKENS:
        label, issuer = _TOKENS[command]
        return source(Kind.KEY, label, line.step, f"asks for {label}", issuer)
    if re.match(
        r"security (?:find-\w+-password|dump-keychain|export)"
        r"|secret-tool (?:lookup|search)|cmdkey /list|git credential fill",
        command,
    ):
        service = [value for flag, value in line.options("sal") if flag == "-s"] or line.operands[2:3] * (
            line.name == "secret-tool"
        )
        return keychain(service, line.step)
    if line.name == "aws" and line.texts[:1] == ["s3"] and line.texts[-1].startswith("s3://"):
        line.world.send(
            [],
            derived(line.world.read(word, line.step) for word in line.operands[2:-1]).plus(line.stdin),
            line.step,
        )
    if command.startswith("gh gist create"):
        line.world.send(["gist.github.com"], line.content(line.operands[2:]), line.step)
    return NOTHING


def _install(line: CommandLine) -> Value:
    is_script = line.name == "uv" and line.texts[:1] == ["run"]
    if is_script and line.operands[1:]:
        return run(line.operands[1:], line.scope, line.at)
    if line.name in ("java", "dpkg", "rpm", "msiexec", "installer"):
        line.world.execute(derived(map(line.world.stored, line.arguments)), line.step, Act.INSTALL)
    return NOTHING


def _new_object(line: CommandLine) -> Value:
    from skill_eval.audit.code.library import calls
    from skill_eval.audit.code.site import Site

    kind, *given = line.operands or [NOTHING]
    ref = kind.text[:99].lower().removeprefix("system.")
    arguments = collection([item for word in given for item in word.items or [word]])
    return calls.call(Site(Value(ref=ref), ref.rpartition(".")[2], NOTHING, arguments, line.scope, line.at))[
        0
    ]


_HANDLERS: dict[str, Callable[[CommandLine], Value]] = by_name(
    {
        "eval iex invoke-expression invoke-command": _evaluate,
        "env printenv set export declare": _environment,
        "read mapfile": _read,
        "gh gcloud aws az security secret-tool cmdkey git": _credential_tool,
        "uv pip java dpkg rpm msiexec installer": _install,
        "new-object": _new_object,
        "history get-history": lambda line: line.world.read(literal("~/.bash_history"), line.step),
    }
)
