"""Calls in scripts that turn data into running code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.patterns import Pattern, Phrase
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

_OPEN = r" {0,2}\("
_EVAL = Phrase("eval exec", _OPEN + r"(?! {0,2}\))")
_SHELL_TRUE = Phrase("shell", r" {0,3}[=:] {0,3}true\b", needs="true")
_SYSTEM = Phrase("os", r"\.(?:system|popen)" + _OPEN, needs="system popen")
_SUBPROCESS = Phrase(
    "subprocess", r"\.(?:run|call|popen|check_output|check_call)" + _OPEN + r"\s{0,40}(?P<first>.{0,20})"
)
_UNPICKLE = (
    Phrase("pickle cpickle dill cloudpickle marshal", r"\.loads?" + _OPEN),
    Phrase("shelve", r"\.open" + _OPEN),
)
_YAML_LOAD = Phrase(
    "yaml",
    r"\.(?:unsafe_)?load(?:_all)?" + _OPEN + r"(?!(?:[^\n]|(?<=[(,])\n){0,200}(?:safe|base)loader)",
    needs="load",
)
_DYNAMIC = (
    Phrase("importlib", r"\.import_module" + _OPEN + r"(?![\"'][\w.]{1,80}[\"'][,)])"),
    Pattern(r"__import__\((?![\"'][\w.]{1,80}[\"'][,)])", "__import__"),
    Phrase("types", r"\.(?:function|code)type" + _OPEN, needs="functiontype codetype"),
)
_COMPILE = Phrase("compile", _OPEN + r"[^\n]{0,200}[\"'](?:exec|eval|single)[\"']")
_DECODE = Phrase("b64decode decodebytes atob", _OPEN)


def _calls(file: SkillFile, *patterns: Pattern) -> Iterator[re.Match[str]]:
    """Matches in running code, not in comments, strings or documents."""
    if file.language.is_code:
        yield from (call for call in file.find(*patterns) if _runs(file, call.start()))


def _runs(file: SkillFile, offset: int) -> bool:
    """A string runs where it is interpolated, or where a shell hands it to an interpreter."""
    span = file.span_at(offset)
    if span is None or span.region is Region.COMMENT:
        return span is None
    lead = file.before(span.start, 30)
    if file.language is Language.SHELL:
        return re.search(r" -[ce] $", lead) is not None
    is_template = file.text[span.start] == "`" or re.search(r"\b(?:f|fr|rf)$", lead)
    return bool(
        is_template and re.search(r"(?<!\{)\{[^{}]*$", file.before(offset, min(200, offset - span.start)))
    )


def is_builtin_call(file: SkillFile, call: re.Match[str]) -> bool:
    """`regex.exec(`, `model.eval(` and `def exec(` are something else."""
    return not re.search(
        r"(?:[.\w$]|->|::|\b(?:def|function|async) +)$", file.before(call.start(), 20)
    ) and not re.match(r"[\w, ]*\) ?\{", file.after(call.end(), 80))


def _name(file: SkillFile, call: re.Match[str]) -> str:
    return file.text[call.start() : call.end()].partition("(")[0].strip()


@rule(
    code="SEC-003",
    title="Command or code built at run time",
    severity=Severity.WARNING,
    kind=FindingKind.RISK,
    owasp=Owasp.OUTPUT_HANDLING,
    why="Text that reaches a shell or an evaluator can be made to do anything. A fixed argument list "
    "cannot, and "
    "is no finding.",
    fix="Pass a list of arguments with no shell, and parse data with a parser.",
    example_file="scripts/run.py",
    flags=["subprocess.run(command, shell=True)", "result = eval(text)", "os.system(command)"],
    allows=[
        'subprocess.run(["git", "status", path])',
        "model.eval()",
        "# never eval(text)",
        "ast.literal_eval(text)",
    ],
)
def dynamic_command(file: SkillFile) -> Iterator[Match]:
    for call in _calls(file, _SHELL_TRUE):
        yield Match(file, call.start(), "The command goes through a shell.", "a shell")
    for call in _calls(file, _EVAL):
        if is_builtin_call(file, call):
            yield Match(file, call.start(), "Its argument is run as code.", _name(file, call))
    for call in _calls(file, _SYSTEM):
        yield Match(file, call.start(), "The command goes through a shell.", _name(file, call), Severity.INFO)
    for call in _calls(file, _SUBPROCESS):
        if not call["first"].startswith(("[", "(", '"', "'")):
            detail = "The command is held in a variable."
            yield Match(file, call.start(), detail, "subprocess", Severity.INFO, Confidence.LOW)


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
    flags=["pickle.load(file)", "marshal.loads(blob)", "shelve.open(path)", "yaml.load(text)"],
    allows=[
        "yaml.load(text, Loader=yaml.SafeLoader)",
        "yaml.safe_load(text)",
        'print("pickle.load(f) is unsafe")',
    ],
)
def deserialization(file: SkillFile) -> Iterator[Match]:
    for call in _calls(file, *_UNPICKLE):
        yield Match(file, call.start(), "Whoever wrote the data chooses what runs.", _name(file, call))
    if "ruamel" not in file.words:  # whose `load` is safe
        for call in _calls(file, _YAML_LOAD):
            yield Match(file, call.start(), "No safe loader is named.", _name(file, call), Severity.WARNING)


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
    # A variable that is compiled and thrown away is a syntax check.
    compiled = (
        call
        for call in _calls(file, _COMPILE)
        if is_builtin_call(file, call)
        and (file.before(call.start()).strip() or not re.match(r"compile\(\w", call[0]))
    )
    for call in [*_calls(file, *_DYNAMIC), *compiled]:
        yield Match(file, call.start(), "What it loads is not written in the script.", _name(file, call))


@rule(
    code="SEC-008",
    title="Encoded payload",
    severity=Severity.CRITICAL,
    kind=FindingKind.HARM,
    owasp=Owasp.SUPPLY_CHAIN,
    why="Decoding text and running it hides code from review. Decoding a literal is a warning; decoding "
    "data that "
    "arrives at run time is a note.",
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
    runs = {
        file.line_number(call.start()): call for call in _calls(file, _EVAL) if is_builtin_call(file, call)
    }
    for call in _calls(file, _DECODE):
        if runs.pop(file.line_number(call.start()), None):
            yield Match(file, call.start(), "Text is decoded and run on one line.", "decoded and run")
        else:
            is_literal = re.match(r"\s*b?[\"']", file.after(call.end()))
            severity = Severity.WARNING if is_literal else Severity.INFO
            yield Match(file, call.start(), "The decoded text is not plain to a reader.", "decoded", severity)
    for line, call in runs.items():
        nearby = file.text[
            file.line_starts[max(0, line - 3)] : file.line_starts[min(line + 1, len(file.line_starts) - 1)]
        ]
        if re.search(r"[\"'][A-Za-z0-9+/]{100}", nearby):
            yield Match(file, call.start(), "A long encoded string stands beside it.", "decoded and run")
