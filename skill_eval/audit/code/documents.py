"""The code in a text that is no script: fenced, inline, or under a key or a tag."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, extension

_INLINE = re.compile(r"`([^`\n]+)`")
_INDENTED = re.compile(r"\n\n((?:(?: {4}|\t)[ \t]*[a-z$][^`\n]*(?:\n|\Z))+)")
_IS_MORE_THAN_A_NAME = re.compile(r"^\./|[|;]\S|>>|\([^)]|\$\{?IFS")
_CONFIGURED = (
    r"(?m)^[ \t-]{0,40}(?:run|script|command):[ \t]"
    r"(?:[|>]-?\n(([ \t]{1,60}).*\n?(?:\2.*\n?|\n)*)|(.+))"
)
_SCRIPT_TAG = r"<script\b[^<>]{0,500}>((?:[^<]+|<(?!/script))*)"
_BLANK = r"<(?<!<<)[A-Za-z][\w ,|.-]{0,60}(?<! )>"
# Syntax that a shell does not have.
_CALL = re.compile(r"\((?:(?<=[\w\]]\()|(?<=\w \())[^)]|import (?<![^\s]import )[\w.]")
_BRACES_OR_ARROWS = r"=>|\) ?\{|\b(?:const|let|var|new) [\w{[]|\brequire\(|[{,] ?\w+:"
_CMDLET = re.compile(
    r"\$(?i:env:)|\$\w+ = |\]::"
    r"|-(?<=[a-z]-)[A-Z][a-z]\w+ [-$(\"'A-Z]"  # as in Get-Item
    r"|\| ?(?i:iex)\b|iex ?[($]|IEX ?[($]"
)


class CodeBlock(NamedTuple):
    start: int
    code: str
    language: Language
    is_labelled: bool = False  # the document says which language it is in


def code_in(file: SkillFile) -> list[CodeBlock]:
    blocks = []
    for start, end, language in sorted(_spans(file), key=lambda span: span[0]):
        code = _unquoted(file.text[start:end])
        if language:
            code = _with_blanks(code) if language is Language.SHELL else code
            blocks.append(CodeBlock(start, code, language, is_labelled=True))
        else:
            blocks += _readings(start, code)
    return blocks


def _unquoted(code: str) -> str:
    """Each line of a block inside a quotation starts with a >, which is no part of the code."""
    if not code.lstrip(" ").startswith(">") or re.search(r"(?m)^ *[^>\s]", code):
        return code
    return re.sub(r"(?m)^[ >]+", lambda margin: " " * len(margin[0]), code)


def recipes_in(makefile: str) -> str:
    """The shell commands of a Makefile, each where it stood."""
    lines: list[str] = []
    for line in makefile.split("\n"):
        is_command = line.startswith("\t") or (lines and lines[-1].endswith("\\"))
        command = re.sub(r"^\t[@+-]+", lambda signs: " " * len(signs[0]), line) if is_command else ""
        # make's own variables are written $(NAME), and it hands $$ to the shell as $.
        command = re.sub(r"\$\$(\w+|\([^()]*\))|\$\((\w+)\)", _for_the_shell, command)
        lines.append(command.ljust(len(line)))
    return "\n".join(lines)


def _for_the_shell(expansion: re.Match[str]) -> str:
    return f"${expansion[1]}" if expansion[1] else f"${{{expansion[2]}}}"


def _with_blanks(code: str) -> str:
    """In a document, <name> is a blank and no pair of redirections. A variable as long replaces it."""
    if "<" not in code:
        return code
    return re.sub(_BLANK, lambda blank: "${" + re.sub(r"\W", "_", blank[0][2:-1].lower()) + "}", code)


def _readings(start: int, code: str) -> Iterator[CodeBlock]:
    """Code of no stated language is read as a shell's, and also in each language whose syntax it shows."""
    # In a block that may be prose, "don't" opens no string, and an arrow is no redirection.
    if "'" in code:
        code = re.sub(r"'(?<=[a-z]')(?=(?:s|t|re|ll|ve|d|m) )", " ", code)
    code = code.replace(" -> ", "    ")
    yield CodeBlock(start, _with_blanks(code), Language.SHELL)
    if _CMDLET.search(code):
        yield CodeBlock(start, code, Language.POWERSHELL)
    if _CALL.search(code):
        yield CodeBlock(start, code, Language.PYTHON)
        if re.search(_BRACES_OR_ARROWS, code):
            yield CodeBlock(start, code, Language.JAVASCRIPT)


def _spans(file: SkillFile) -> Iterator[tuple[int, int, Language | None]]:
    """The span of each piece of code, and its language where that is stated."""
    if file.language.is_prose:
        for fence in file.fences:
            language = fence.language
            if language.is_code or language.is_prose:
                yield fence.start, fence.end, language if fence.label and language.is_code else None
        yield from _inline_code(file)
    elif file.language is Language.MARKUP:
        for script in re.finditer(_SCRIPT_TAG, file.lowered):
            yield *script.span(1), Language.JAVASCRIPT
    elif extension(file.path) in ("yml", "yaml"):
        for command in re.finditer(_CONFIGURED, file.text):
            yield *command.span(1 if command[1] else 3), None


def _inline_code(file: SkillFile) -> Iterator[tuple[int, int, None]]:
    """One word in backticks is a name, unless it is a path to run or has a shell's or a call's syntax."""
    position = 0
    for start, end in [*((fence.start, fence.end) for fence in file.fences), (len(file.text), 0)]:
        for span in _INLINE.finditer(file.text, position, start):
            code = span[1]
            if " " in code or (not code.isidentifier() and _IS_MORE_THAN_A_NAME.search(code)):
                yield *span.span(1), None
        for span in _INDENTED.finditer(file.text, position, start):
            yield *span.span(1), None
        position = end
