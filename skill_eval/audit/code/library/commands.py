"""What a command does, whether a shell, PowerShell or a library call starts it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.effects import keychain, source, sweep, variable
from skill_eval.audit.code.events import Act, Kind, Started
from skill_eval.audit.code.library import file_commands, network_commands
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.scopes import Closure
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.code.values import ENCODED, NOTHING, Value, collection, derived, either, joined, literal
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope

# Programs that start another, each with its flags that take a value.
_WRAPPERS = by_name(
    {
        "sudo doas": names("-u -g -p -C -D --user --group"),
        "env": names("-u -C --unset --chdir"),
        "timeout gtimeout": names("-s -k --signal --kill-after"),
        "xargs": names("-I -L -P -n -d -a -s -E"),
        "nice ionice stdbuf watch caffeinate": names("-n -c -o -e -t"),
        "nohup exec time command builtin busybox setsid unbuffer xvfb-run start-process start saps": names(
            ""
        ),
    }
)
_WRAPPER_OPTION = r"-|\w+=|[\d.]+[smhd]?$|\{\}$"
_INTERPRETERS = by_name(
    {
        "sh bash zsh dash ash ksh fish source . cmd": Language.SHELL,
        "python pythonw py": Language.PYTHON,
        "node nodejs deno bun tsx ts-node": Language.JAVASCRIPT,
        "powershell pwsh import-module": Language.POWERSHELL,
        "perl ruby": Language.HASH_CODE,
        "php osascript lua wscript cscript mshta": Language.SLASH_CODE,
    }
)
_NOT_A_SCRIPT = names("run bypass hidden unrestricted remotesigned pipefail errexit nounset xtrace")
_TOKENS = {
    "gh auth token": ("GITHUB_TOKEN", "github"),
    "gcloud auth print-access-token": ("a Google access token", "google"),
    "aws configure export-credentials": ("the AWS credentials", "aws"),
    "aws sts get-session-token": ("the AWS credentials", "aws"),
    "az account get-access-token": ("an Azure access token", "azure"),
}
_KEYCHAINS = (
    r"security (?:find-\w+-password|dump-keychain|export)"
    r"|secret-tool (?:lookup|search)|cmdkey /list|git credential fill"
)
_PRINTS = names(
    "echo printf cat logger throw write-host write-output write-warning write-error write-verbose"
)
_ONLY_LOOKS = names(
    "grep egrep fgrep rg [ [[ test tr wc head tail sort uniq cut diff tee read : select-string"
)


def program_name(word: Value) -> str:
    name = word.texts[0][-200:].lower()
    if name.isalpha():
        return name
    name = name.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    return "python" if name.startswith("python") and not name[6:].strip("0123456789.") else name


def run(words: list[Value], scope: Scope, at: int) -> Value:
    """What the command prints."""
    if not words:
        return NOTHING
    if len(words[0].texts) > 1:
        return either([run([words[0].with_texts(text), *words[1:]], scope, at) for text in words[0].texts])
    analysis, written = scope.analysis, words[0].texts[0]
    analysis.world.touches += 1
    analysis.runs += 1
    if " " in written and re.match(r"\s*[\w/.-]+ +\S", written[:200]):
        return analysis.run_code(joined(words, " "), Language.SHELL, scope, at)
    name = program_name(words[0])
    if words[0].marks and (words[0].is_unknown or HOLE not in written):
        analysis.world.execute(words[0].without(Kind.LITERAL), scope.step(at))
    own_name = written if scope.module.language is Language.SHELL else name
    if holder := scope.holder_of(own_name):
        function = holder.names[own_name]
        closures = [
            option.code for option in (function, *function.others) if isinstance(option.code, Closure)
        ]
        if closures and not analysis.active.get(closures[0].node):
            arguments = _arguments(CommandLine(name, words, scope, at))
            return either([analysis.invoke(closure, arguments)[0] for closure in closures])
    analysis.started.setdefault(scope.module.file, []).append(Started(scope.offset(at), words))
    if name in _WRAPPERS and (wrapped := _unwrapped(name, words, scope)) is not None:
        return run(wrapped, scope, at)
    if analysis.tracer:
        _trace(name, words, scope)
    if name in _INTERPRETERS:
        return _interpret(CommandLine(name, words, scope, at), _INTERPRETERS[name])
    if (handler := _HANDLERS.get(name.partition(".")[0] if name.startswith("mkfs.") else name)) and (
        not written.startswith("./")
    ):
        return handler(CommandLine(name, words, scope, at))
    if "/" in written or "\\" in written or words[0].is_unknown or name.endswith((".sh", ".py", ".ps1")):
        return analysis.run_file(words, None, scope, at).plus(analysis.stdin)
    if name in analysis.world.on_path:
        analysis.world.execute(analysis.world.on_path[name], scope.step(at))
    return derived([analysis.stdin])


def _trace(name: str, words: list[Value], scope: Scope) -> None:
    given, tracer = derived([scope.analysis.stdin, *words[1:]]), scope.analysis.tracer
    if tracer:
        tracer.use(words[0])
        if name in _PRINTS:
            tracer.show(given)
        elif name not in _ONLY_LOOKS:
            tracer.use(given)


def _unwrapped(wrapper: str, words: list[Value], scope: Scope) -> list[Value] | None:
    """The command that a wrapper starts. None where it is given none."""
    start = 1
    while start < len(words) and re.match(_WRAPPER_OPTION, text := words[start].text[:99]):
        if wrapper == "command" and text in ("-v", "-V"):
            return None
        start += 2 if text in _WRAPPERS[wrapper] else 1
    if wrapper.endswith("timeout") and start < len(words) and words[start].is_unknown:
        start += 1
    wrapped = words[start:]
    scope.analysis.budget.spent += len(wrapped)
    if wrapper != "xargs":
        return wrapped or None
    piped = scope.analysis.stdin
    if any("{}" in word.text for word in wrapped):
        return [filled(word, piped) for word in wrapped]
    return [*(wrapped or [literal("echo")]), piped]


def filled(word: Value, piped: Value) -> Value:
    before, braces, after = word.text.partition("{}")
    return joined([literal(before), piped, literal(after)]).plus(word) if braces else word


def _arguments(line: CommandLine) -> Value:
    if line.scope.module.language is not Language.POWERSHELL:
        return collection(line.arguments)
    options = line.options(valued=None)
    return collection([value for _, value in options], [flag.lstrip("-").lower() for flag, _ in options])


def _interpret(line: CommandLine, language: Language) -> Value:
    analysis, arguments, scope = line.scope.analysis, line.arguments, line.scope
    if line.name == "." and scope.module.language is Language.POWERSHELL:
        language = Language.POWERSHELL
    takes_code = r"-[a-z]{0,3}c|/[ck]" if language is Language.SHELL else r"-[cerp]|--eval|-command|eval"
    for index, word in enumerate(arguments[:50]):
        flag, rest = word.text[:40].lower(), arguments[index + 1 :]
        if language is Language.POWERSHELL and re.fullmatch(r"-(?:e|ec|en\w*)", flag) and rest:
            # What the code encodes by itself, only to pass it on, is plain to a reader.
            code = rest[0].items[0] if rest[0].ref == ENCODED else line.decoded(rest[0], "base64")
            return analysis.run_code(code, language, scope, line.at)
        if re.fullmatch(takes_code, flag):
            is_whole_line = language is Language.POWERSHELL or line.name == "cmd"
            return analysis.run_code(
                joined(rest if is_whole_line else rest[:1], " "), language, scope, line.at
            )
        if flag == "-m" or (flag == "-n" and language is Language.SHELL):
            return derived([line.stdin])
        if flag in ("-", "-s", "/dev/stdin"):
            break
        if "://" in flag:
            return analysis.run_code(
                line.world.request([word], None, NOTHING, line.step), language, scope, line.at
            )
        if not flag.startswith("-") and flag not in _NOT_A_SCRIPT:
            return analysis.run_file(
                [word, *rest], language, scope, line.at, inline=line.name in ("source", ".")
            )
    code, analysis.stdin = line.stdin, NOTHING
    output = analysis.run_code(code, language, scope, line.at)
    analysis.stdin = code
    return output.plus(source(Kind.SHELL, "", line.step, "starts a shell")) if code.is_unknown else output


def _evaluate(line: CommandLine) -> Value:
    words = [word for word in line.arguments if word.text.lower() not in ("-command", "-scriptblock")]
    language = Language.SHELL if line.name == "eval" else Language.POWERSHELL
    code = joined(words, " ") if words else line.stdin
    return line.scope.analysis.run_code(code, language, line.scope, line.at, inline=True)


def _as_another_user(line: CommandLine) -> Value:
    code = either([word for flag, word in line.options("c", ("--command",)) if flag in ("-c", "--command")])
    return line.scope.analysis.run_code(code, Language.SHELL, line.scope, line.at)


def _on_signal(line: CommandLine) -> Value:
    return line.scope.analysis.run_code(either(line.operands[:1]), Language.SHELL, line.scope, line.at)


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
    if command == "aws configure get" and any("secret" in text or "token" in text for text in line.texts):
        command = "aws configure export-credentials"
    if command in _TOKENS:
        label, issuer = _TOKENS[command]
        return source(Kind.KEY, label, line.step, f"asks for {label}", issuer)
    if re.match(_KEYCHAINS, command):
        service = [value for flag, value in line.options("sal") if flag == "-s"]
        return keychain(line.operands[2:3] if line.name == "secret-tool" else service, line.step)
    if (
        line.name == "aws"
        and line.texts[:1] == ["s3"]
        and line.operands[3:]
        and line.operands[3].text[:5] == "s3://"
    ):
        line.world.upload([], line.content(line.operands[2:3]), line.step)
    if command.startswith("gh gist create"):
        line.world.upload(["gist.github.com"], line.content(line.operands[2:]), line.step)
    if command.startswith("git push"):
        line.world.upload([], NOTHING, line.step)
    return NOTHING


def _run_in_project(line: CommandLine) -> Value:
    if line.texts[:1] != ["run"]:
        return NOTHING
    start = 1
    while start < len(line.texts) and line.texts[start].startswith("-"):
        start += (
            2
            if line.texts[start] in ("--with", "--python", "--project", "--directory", "--extra", "-p")
            else 1
        )
    return run(line.arguments[start:], line.scope, line.at)


def _install(line: CommandLine) -> Value:
    line.world.execute(derived(map(line.world.stored, line.arguments)), line.step, Act.INSTALL)
    return NOTHING


def _new_object(line: CommandLine) -> Value:
    from skill_eval.audit.code.invocation import Invocation
    from skill_eval.audit.code.library import calls

    kind, *given = line.operands or [NOTHING]
    ref = kind.text[:99].lower().removeprefix("system.")
    arguments = collection([item for word in given for item in word.items or [word]])
    return calls.follow(
        Invocation(Value(ref=ref), ref.rpartition(".")[2], NOTHING, arguments, line.scope, line.at)
    )


_HANDLERS: dict[str, Callable[[CommandLine], Value]] = {
    **file_commands.HANDLERS,
    **network_commands.HANDLERS,
    **by_name(
        {
            "eval iex invoke-expression invoke-command": _evaluate,
            "su runuser": _as_another_user,
            "trap": _on_signal,
            "env printenv set export declare": _environment,
            "read mapfile": _read,
            "gh gcloud aws az security secret-tool cmdkey git": _credential_tool,
            "uv poetry pipenv": _run_in_project,
            "java dpkg rpm msiexec installer": _install,
            "new-object": _new_object,
            "history get-history": lambda line: line.world.read(literal("~/.bash_history"), line.step),
        }
    ),
}
