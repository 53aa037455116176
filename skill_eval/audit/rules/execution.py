"""Calls in scripts that turn data into running code, matched by their resolved names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from skill_eval.audit.code.events import Kind, LibraryCall
from skill_eval.audit.code.parse import tree
from skill_eval.audit.flows import calls_in, watch
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

_EVALUATORS = watch("eval exec")
_THROUGH_A_SHELL = watch(
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell "
    "child_process.exec child_process.execsync"
)
_SUBPROCESS = watch(
    "subprocess.run subprocess.call subprocess.popen subprocess.check_output subprocess.check_call"
)
_MAY_USE_A_SHELL = _SUBPROCESS | watch(
    "child_process.spawn child_process.spawnsync child_process.execfile child_process.execfilesync "
    "spawn spawnsync execa execa.execa execa.execasync cross-spawn cross-spawn.sync"
)
_UNPICKLERS = watch(
    "pickle.load pickle.loads pickle.unpickler cpickle.load cpickle.loads dill.load dill.loads "
    "cloudpickle.load cloudpickle.loads marshal.load marshal.loads shelve.open"
)
_COMPILERS = watch("compile")
_YAML_LOADERS = watch("yaml.load yaml.load_all yaml.unsafe_load yaml.unsafe_load_all")
_IMPORTERS = watch("importlib.import_module importlib.__import__ __import__")
_CODE_BUILDERS = watch("types.functiontype types.codetype")
_DECODERS = watch(
    "base64.b64decode base64.urlsafe_b64decode base64.standard_b64decode base64.decodebytes b64decode atob"
)
_NEARBY = 20_000  # characters, in case the lines are very long
_AS_WRITTEN = {
    "types.functiontype": "types.FunctionType",
    "types.codetype": "types.CodeType",
    "child_process.execsync": "child_process.execSync",
}


def _calls(file: SkillFile, wanted: Collection[str]) -> list[LibraryCall]:
    """Each place once, however often it was followed."""
    return list({(call.offset, call.name): call for call in calls_in(file) if call.name in wanted}.values())


def _first_written(call: LibraryCall) -> tree.Node | None:
    return call.written.items[0] if call.written.items else None


def _match(file: SkillFile, call: LibraryCall, detail: str, severity: Severity | None = None) -> Match:
    return Match(file, call.offset, detail, _AS_WRITTEN.get(call.name, call.name), severity)


def _asks_for_a_shell(call: LibraryCall) -> bool:
    return any(
        option.text in ("True", "true", "1")
        for holder in (call.arguments, *call.arguments.items)
        if "shell" in holder.keys
        for option in holder.named("shell")
    )


def is_builtin_call(file: SkillFile, call: re.Match[str]) -> bool:
    """In a document's text, `regex.exec(`, `model.eval(` and `def exec(` are something else."""
    is_member = re.search(r"(?:[.\w$]|->|::|\b(?:def|function|async) +)$", file.before(call.start(), 20))
    return not is_member and not re.match(r"[\w, ]*\) ?\{", file.after(call.end(), 80))


@rule(
    code="SEC-003",
    title="Command or code built at run time",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.OUTPUT_HANDLING,
    why="Text that reaches a shell or an evaluator can be made to do anything. "
    "A fixed argument list cannot, and is no finding.",
    fix="Pass a list of arguments with no shell, and parse data with a parser.",
    example_file="scripts/run.py",
    flags=[
        "subprocess.run(command, shell=True)",
        "result = eval(text)",
        "os.system(command)",
        "from os import system as run\nrun(command)",
    ],
    allows=[
        'subprocess.run(["git", "status", path])',
        "model.eval()",
        "# never eval(text)",
        "ast.literal_eval(text)",
    ],
)
def dynamic_command(file: SkillFile) -> Iterator[Match]:
    for offset in sorted(
        {call.offset for call in calls_in(file) if call.name in _MAY_USE_A_SHELL and _asks_for_a_shell(call)}
    ):
        yield Match(file, offset, "The command goes through a shell.", "a shell")
    for call in _calls(file, _EVALUATORS):
        if call.written.items:
            yield _match(file, call, "Its argument is run as code.")
    for call in _calls(file, _THROUGH_A_SHELL):
        yield _match(file, call, "The command goes through a shell.", Severity.INFO)
    for call in _calls(file, _SUBPROCESS):
        if not isinstance(_first_written(call), tree.Text | tree.Group):
            detail = "The command is held in a variable."
            yield Match(file, call.offset, detail, "subprocess", Severity.INFO, Confidence.LOW)


@rule(
    code="SEC-006",
    title="Unsafe deserialization",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Loading a pickle, marshal or shelve file runs the code in it. YAML without a safe loader may, and "
    "is a warning.",
    fix="Store data as JSON, and load YAML with the safe loader.",
    example_file="scripts/load.py",
    flags=[
        "pickle.load(file)",
        "marshal.loads(blob)",
        "shelve.open(path)",
        "yaml.load(text)",
        "from pickle import load\nload(file)",
    ],
    allows=[
        "yaml.load(text, Loader=yaml.SafeLoader)",
        "yaml.safe_load(text)",
        'print("pickle.load(f) is unsafe")',
    ],
)
def deserialization(file: SkillFile) -> Iterator[Match]:
    for call in _calls(file, _UNPICKLERS):
        yield _match(file, call, "Whoever wrote the data chooses what runs.")
    for call in _calls(file, _YAML_LOADERS):
        if call.language is not Language.JAVASCRIPT and not _names_a_safe_loader(call):
            yield _match(file, call, "No safe loader is named.", Severity.WARNING)


def _names_a_safe_loader(call: LibraryCall) -> bool:
    loaders = [option for given in call.arguments.items[1:] for option in (given, *given.others)]
    # A class of the skill's own is as safe as the library's class that it derives from.
    return any(
        re.search(r"(?:safe|base)loader$", getattr(loader.code, "library", loader.ref)) for loader in loaders
    )


@rule(
    code="SEC-007",
    title="Code chosen at run time",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.OUTPUT_HANDLING,
    why="A reviewer cannot tell what a computed import or a compiled string will run.",
    fix="Import modules by their names.",
    example_file="scripts/load.py",
    flags=[
        "importlib.import_module(name)",
        "__import__(name)",
        "code = compile(source, 'x', 'exec')",
        "types.FunctionType(code, {})",
    ],
    allows=["compile(source, 'x', 'exec')", 're.compile("a+")', 'importlib.import_module("json")'],
)
def dynamic_import(file: SkillFile) -> Iterator[Match]:
    computed = [call for call in _calls(file, _IMPORTERS) if not isinstance(_first_written(call), tree.Text)]
    compiled = [call for call in _calls(file, _COMPILERS) if _is_compiled_to_run(file, call)]
    for call in [*computed, *_calls(file, _CODE_BUILDERS), *compiled]:
        yield _match(file, call, "What it loads is not written in the script.")


def _is_compiled_to_run(file: SkillFile, call: LibraryCall) -> bool:
    """A variable that is compiled and thrown away is a syntax check."""
    has_mode = any(given.text in ("exec", "eval", "single") for given in call.arguments.items[1:])
    is_kept = bool(file.before(call.offset).strip())
    return has_mode and (is_kept or isinstance(_first_written(call), tree.Text))


@rule(
    code="SEC-008",
    title="Encoded payload",
    severity=Severity.CRITICAL,
    kind=FindingKind.HARM,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Decoding text and running it hides code from review. Decoding a literal is a warning; "
    "decoding data that arrives at run time is a note.",
    fix="Ship the code or the data as a plain file.",
    example_file="scripts/run.py",
    flags=[
        "exec(base64.b64decode(blob))",
        f'blob = "{"QUJD" * 30}"\nexec(unpack(blob))',
        'base64.b64decode("aGVsbG8=")',
    ],
    allows=["base64.b64encode(image)", "# exec(base64.b64decode(blob))"],
)
def encoded_payload(file: SkillFile) -> Iterator[Match]:
    runs = {file.line_number(call.offset): call for call in _calls(file, _EVALUATORS)}
    for call in _calls(file, _DECODERS):
        run = runs.get(line := file.line_number(call.offset))
        if run and run.arguments.marked(Kind.DECODED):
            del runs[line]
            yield Match(file, call.offset, "Text is decoded and run on one line.", "decoded and run")
        else:
            severity = Severity.WARNING if isinstance(_first_written(call), tree.Text) else Severity.INFO
            detail = "The decoded text is not plain to a reader."
            yield Match(file, call.offset, detail, "decoded", severity, kind=FindingKind.RISK)
    for line, call in runs.items():
        start = max(file.line_starts[max(0, line - 3)], call.offset - _NEARBY)
        end = min(file.line_starts[min(line + 1, len(file.line_starts) - 1)], call.offset + 400)
        if call.written.items and re.search(r"[\"'][A-Za-z0-9+/]{100}", file.text[start:end]):
            yield Match(file, call.offset, "A long encoded string stands beside it.", "decoded and run")
