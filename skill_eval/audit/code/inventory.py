"""The programs, packages and variables that a piece of code names. One quick pass, with no flow."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.code.wording import names
from skill_eval.skill.languages import Language

_NO_PROGRAM = names(
    "alias bg break case cd continue declare done echo esac eval exit export false fg fi for function "
    "getopts in let local mapfile popd printf pushd pwd read readarray readonly return select set shift "
    "shopt source test trap true type typeset umask unset wait param foreach switch try catch finally "
    "throw elseif"
)
_PREFIXES = names("if then elif else while until do ! { time exec command builtin $")
_WRAPPERS = names("sudo doas env nohup xargs nice")
# A block without a label is as often output or a diagram, so only these count in one.
COMMON_PROGRAMS = names(
    "apt apt-get aws az bash brew bun bunx cargo chmod conda crontab curl dd deno docker dotnet gcloud gem "
    "gh git go helm kubectl make nc ncat node npm npx pip pip3 pipx pnpm powershell pwsh python python3 rm "
    "rsync scp sh socat ssh sudo tar terraform uv uvx wget yarn"
)
_INSTALLERS = {
    "pip": "pip install,pip3 install,uv add,uv pip install,uv tool install,pipx install,poetry add",
    "npm": "npm install,npm i,npm add,pnpm add,pnpm install,yarn add,yarn global add,bun add",
    "apt": "apt install,apt-get install",
    "conda": "conda install,mamba install,micromamba install",
    "go": "go install,go get",
    "nuget": "dotnet add package,dotnet tool install",
    **{name: f"{name} install" for name in ("brew", "cargo", "gem", "dnf", "yum", "choco", "winget")},
    "apk": "apk add",
}
_RUNNERS = {
    "npx": "npm",
    "bunx": "npm",
    "pnpm dlx": "npm",
    "yarn dlx": "npm",
    "uvx": "pip",
    "pipx run": "pip",
}
_VERBS = {verb: manager for manager, verbs in _INSTALLERS.items() for verb in verbs.split(",")} | _RUNNERS
_MANAGERS = frozenset(verb.split()[0] for verb in _VERBS)
_VALUED = names(
    "-r -c -e -t -i -f -n --requirement --constraint --target --prefix --index-url --extra-index-url "
    "--find-links --registry --python --channel --name --version --source --tool-path"
)
_QUOTED = r"""'[^']*'|"(?:[^"\\]+|\\[\s\S]?)*"?"""
_COMMAND = (
    r"#.*|<<-? ?['\"\\]?(?P<end>[A-Za-z_]\w{0,40})['\"]?.*(?:\n(?![ \t]*(?P=end)\b).*)*(?:\n.*)?"
    rf"|(?P<command>[^\s#;|&()`](?<!<(?=<))(?:[^\n;|&()`'\"\\#<]+"
    rf"|{_QUOTED}|\\[\s\S]|(?<=\S)#|(?<=>)&|<<<|<(?!<))*)(?P<next>[()]?)"
)
_SPAWNED = (
    r"(?:subprocess\.\w{3,15}|os\.(?:system|popen)|Popen"
    r"|check_output|(?:exec|spawn|execFile)Sync|spawn|execFile|execa)"
    r"\(\s{0,80}(?:\[(?P<list>[^\]]{1,600})|f?[\"'`](?P<line>[^\n\"'`]{1,600}))"
)
_VARIABLES = {
    Language.PYTHON: (r"environ(?:\.get\(|\.pop\(|\[)\s{0,40}[\"'](\w+)", r"getenv\(\s{0,40}[\"'](\w+)"),
    Language.JAVASCRIPT: (r"\.env(?:\.get\([\"']|\??\.|\[[\"'`])([A-Z_][A-Za-z0-9_]*)",),
    Language.POWERSHELL: (r"\$\{?[Ee][Nn][Vv]:(\w+)", r"GetEnvironmentVariable\([\"'](\w+)"),
    Language.SHELL: (r"\$\{?([A-Z][A-Z0-9_]+)\b",),
}
_ANY_LANGUAGE = (r"(?:ENV[\[{]|[Gg]etenv\(|GetEnvironmentVariable\(|env::var\()[\"'](\w+)",)


def variables_read(code: str, language: Language) -> set[str]:
    found = {
        name for pattern in _VARIABLES.get(language, _ANY_LANGUAGE) for name in re.findall(pattern, code)
    }
    if language is Language.JAVASCRIPT and "= process.env" in code:
        for listed in re.findall(r"\{([^{}]{1,600})\} = process\.env", code):
            found.update(re.findall(r"(?:^|,)\s*(\w+)", listed))
    return found


def variables_set(shell: str) -> set[str]:
    """A shell variable that the code gives a value of its own does not come from the environment."""
    assigned = r"(?<![^\s;(])([A-Z][A-Z0-9_]+)(?:=(?!\"?\$\{?\1\b)| in )"
    return set(re.findall(assigned, shell))


def commands_in(code: str, language: Language) -> Iterator[list[str]]:
    """The words of each command, from its program on."""
    if language is Language.POWERSHELL:
        for line in re.findall(
            r"^[ \t]*(?:& |\$\w+ = (?:& )?)?([a-z][\w.]*(?: [^\n=({|;]*)?)$", code, re.MULTILINE
        ):
            yield from _from_program(line.split())
    elif language is Language.SHELL:
        yield from _shell_commands(code)
    elif (
        "subprocess" in code
        or "child_process" in code
        or "os.system" in code
        or "os.popen" in code
        or "execa" in code
    ):
        for call in re.finditer(_SPAWNED, code):
            if call["line"]:
                yield from _shell_commands(call["line"])
            else:
                items = call["list"].replace("sys.executable", "'python'").split(",")
                yield from _from_program(
                    [item.strip() if item.strip()[:1] in "\"'" else "?" for item in items]
                )


def _shell_commands(code: str) -> Iterator[list[str]]:
    functions = (
        set(re.findall(r"^[ \t]*(?:function )?([\w-]+) ?\(\)", code, re.MULTILINE)) if "()" in code else ()
    )
    for found in re.finditer(_COMMAND, code):
        if not (command := found["command"]):
            continue
        is_case_label = found["next"] == ")" and " " not in command and code[found.start() - 1] != "("
        if not is_case_label:
            words = (
                command.split()
                if "=" not in command[:60]
                else re.findall(rf"(?:[^\s'\"]+|{_QUOTED})+", command)
            )
            yield from (words for words in _from_program(words) if words[0] not in functions)
        if '"' in command and "$(" in command:
            for inner in re.findall(r"\$\(([a-z][^()|;\n]{0,200})", command):
                yield from _from_program(inner.split())


def _from_program(words: list[str]) -> Iterator[list[str]]:
    wrapped = False
    for index, word in enumerate(words[:12]):
        if word in _PREFIXES or "=" in word or (wrapped and word.startswith("-")):
            continue
        name = word.strip("\"'")
        name = name.rpartition("/")[2] if name.startswith(("/bin/", "/usr/", "/sbin/")) else name
        if name in _NO_PROGRAM or not re.fullmatch(r"[a-z][a-z0-9_+-]{0,40}(?:\.\d+|\.exe)?", name):
            return
        yield [name, *words[index + 1 :]]
        if not (wrapped := name in _WRAPPERS):
            return


def packages_in(words: list[str]) -> Iterator[str]:
    """Each package that a command installs or runs, as manager:name."""
    words = words[2:] if words[1:2] in (["-m"], ["'-m'"], ['"-m"']) else words
    if not words or words[0].strip("\"'") not in _MANAGERS:
        return
    words = [word.strip("\"'") for word in words]
    plain = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word[:1] not in "-\\" and before not in _VALUED
    ]
    for length in (3, 2, 1):
        if manager := _VERBS.get(verb := " ".join(plain[:length])):
            for word in plain[length : length + 1 if verb in _RUNNERS else None]:
                if word.startswith((">", "2>", "<")):
                    break
                if name := package_name(word):
                    yield f"{manager}:{name}"
            return


def package_name(requirement: str) -> str:
    """Without its version, so that an upgrade is no new capability."""
    found = re.match(r"(?:git\+)?https?://[^\s#]+|@?[A-Za-z][\w./+-]*", requirement)
    return found[0].lower() if found else ""
