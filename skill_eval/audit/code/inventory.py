"""The programs, packages, hosts and variables that code uses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.code.events import Act
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.tables import names
from skill_eval.audit.flows import events_of, started_in
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

NO_PROGRAM = names(
    "alias bg break case cd continue declare done echo esac eval exit export false fg fi for function "
    "getopts in let local mapfile popd printf pushd pwd read readarray readonly return select set shift "
    "shopt source test trap true type typeset umask unset wait param foreach switch try catch finally "
    "throw elseif time exec command builtin"
)
# A block without a label is as often output or a diagram, so only these count in one.
COMMON_PROGRAMS = names(
    "apt apt-get aws az bash brew bun bunx cargo chmod conda crontab curl dd deno docker dotnet gcloud gem "
    "gh git go helm kubectl make nc ncat node npm npx pip pip3 pipx pnpm powershell pwsh python python3 rm "
    "rsync scp sh socat ssh sudo tar terraform uv uvx wget yarn"
)
_INSTALLERS = {
    "pip": "pip install,pip3 install,uv add,uv pip install,uv tool install,pipx install,poetry add",
    "npm": "npm install,npm i,npm add,pnpm add,pnpm install,pnpm i,yarn add,yarn global add,bun add,"
    "bun install,bun i",
    "apt": "apt install,apt-get install",
    "conda": "conda install,mamba install,micromamba install",
    "go": "go install,go get",
    "nuget": "dotnet add package,dotnet tool install",
    **{name: f"{name} install" for name in ("brew", "cargo", "gem", "dnf", "yum", "choco", "winget")},
    "apk": "apk add",
}
_RUNNERS = {
    **dict.fromkeys(("npx", "npm exec", "npm x", "npm create", "bunx", "bun x", "pnpx"), "npm"),
    **dict.fromkeys(("pnpm dlx", "pnpm create", "yarn dlx", "yarn create"), "npm"),
    **dict.fromkeys(("uvx", "uv tool run", "pipx run"), "pip"),
}
_VERBS = {verb: manager for manager, verbs in _INSTALLERS.items() for verb in verbs.split(",")} | _RUNNERS
_MANAGERS = frozenset(verb.split()[0] for verb in _VERBS) | {"deno"}
_OF_NODE = frozenset(verb.split()[0] for verb, manager in _VERBS.items() if manager == "npm")
_VALUED = names(
    "-c -t -i -f -n -p --only-binary --no-binary --timeout --constraint --target --prefix --index-url "
    "--extra-index-url --find-links --registry --python --channel --name --version --source "
    "--tool-path --script --index"
)
_PROGRAM = r"[a-z][a-z0-9_+-]{0,40}(?:\.\d+|\.exe)?"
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


def commands_in(file: SkillFile) -> Iterator[tuple[int, list[str]]]:
    """Each command that a script or a fenced block starts: its offset, and its words from the program on."""
    for offset, words in started_in(file):
        written = words[0].text
        name = written.rpartition("/")[2] if written.startswith(("/bin/", "/usr/", "/sbin/")) else written
        if name in NO_PROGRAM or not re.fullmatch(_PROGRAM, name):
            continue
        if not file.language.is_code:
            fence = file.fence_at(offset)
            if not fence or not fence.language.is_code or not (fence.label or name in COMMON_PROGRAMS):
                continue
        yield offset, [name, *(word.text.replace(HOLE, "?") for word in words[1:])]


def hosts_reached(file: SkillFile) -> Iterator[str]:
    """By a script or a fenced block, with or without a URL."""
    for event in events_of(file, Act.CONTACT):
        fence = file.fence_at(event.step.offset)
        if file.language.is_code or (fence and fence.language.is_code):
            yield event.host


def packages_in(words: list[str]) -> Iterator[str]:
    """Each package that a command installs or runs, as manager:name."""
    return (f"{manager}:{name}" for manager, word in requirements_in(words) if (name := package_name(word)))


def requirements_in(words: list[str]) -> Iterator[tuple[str, str]]:
    """The manager of each, and the word that names it."""
    if "-m" in words[1:4] and words[0] not in _MANAGERS:
        words = words[words.index("-m") + 1 :]
    program = re.sub(r"(?<=pip)[\d.]+$|\.(?:cmd|exe)$", "", words[0]) if words else ""
    if program not in _MANAGERS:
        return
    plain, named, extra = [program], [], []
    remaining = iter(words[1:])
    for word in remaining:
        flag, _, value = word.partition("=")
        if word[:1] not in "-\\":
            plain.append(word)
            if " ".join(plain[:-1]) in _RUNNERS:  # the rest is for the program that it runs
                break
        elif flag in ("--from", "--spec", "--package") or (flag == "-p" and program in _OF_NODE):
            named.append(value or next(remaining, ""))
        elif flag in ("--with", "-e", "--editable", "-r", "--requirement"):
            value = value or next(remaining, "")
            extra += [value] if flag == "--with" or "://" in value else []
        elif word in _VALUED and not (word == "-f" and program in _OF_NODE):
            next(remaining, "")
    yield from (("pip", word) for word in extra if program.startswith(("uv", "pip")))
    for length in (3, 2, 1):
        if manager := _VERBS.get(verb := " ".join(plain[:length])):
            operands = (named or plain[length:]) if verb in _RUNNERS else plain[length:]
            yield from ((manager, word) for word in operands)
            return
    if program in ("go", "deno") and plain[1:2] == ["run"]:
        for word in plain[2:3]:
            if word.startswith(("npm:", "jsr:")) or (program == "go" and "@" in word):
                yield ("go", word) if program == "go" else (word[:3], word[4:])


def package_name(requirement: str) -> str:
    """Without its version, so that an upgrade is no new capability."""
    found = re.match(r"(?:git\+)?https?://[^\s#]+|@?\d{0,9}[A-Za-z][\w./+-]*", requirement)
    return found[0].lower() if found else ""
