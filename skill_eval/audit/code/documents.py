"""The code in a text that is no script: fenced, inline, or under a key or a tag."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_eval.audit.code import gate
from skill_eval.audit.code.signs import INLINE, may_hold_flow
from skill_eval.core.patterns import words_of
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, extension

SCRIPT_NAME = r"\.(?:py|sh|[cm]?js|ts|ps1)\b"
_LOOKS_LIKE = {
    Language.PYTHON: r"(?m)^(?:import [\w.]+(?:$|[,;]| as )|from [\w.]+ import |def \w+\()"
    r"|\A(?:exec|(?:shutil|os|requests)\.\w+)\(",
    Language.JAVASCRIPT: r"(?m)^(?:const|let|var) \w+ = |\A(?:await )?(?:fetch|require)\(",
    Language.POWERSHELL: r"(?i)\A(?!powershell|pwsh)[\s\S]*?(?:\$env:"
    r"|\b(?:invoke-(?:web|rest|expr)|new-object"
    r"|remove-item|get-content|iwr |irm |iex\b))",
}
_SPANS = r"`([^`\n]+)`|\n\n((?:(?: {4}|\t)[a-z$].*\n?)+)"
_CONFIGURED = (
    r"(?m)^[ \t-]{0,40}(?:run|script|command):[ \t](?:[|>]-?\n(([ \t]{1,60}).*\n?(?:\2.*\n?|\n)*)|(.+))"
)
# What a block leaves for another: a variable, a function or a file.
_MADE = (
    r"(?:\n\s{0,20}(?:\w{3,6} )?\$?(?=\w{1,60} ?=)|def |function |(?:-\w{0,6}o"
    r"|-outfile|>|zf|://\S{1,300}/) ?(?:\S{0,200}/)?\W{0,3})([a-z0-9]+)"
)


class Block(NamedTuple):
    start: int
    code: str
    language: Language | None
    traits: int
    words: frozenset[str]


def blocks_to_follow(file: SkillFile, of_scripts: int) -> list[Block]:
    """The blocks that could matter alone, or together with one that they share a name with."""
    if not may_hold_flow(file):
        return []
    blocks = []
    for start, end, language in _code_in(file):
        code, lowered = file.text[start:end], file.lowered[start:end]
        words = words_of(lowered)
        traits = gate.traits_of(code, lowered, words, language or Language.SHELL)
        is_shell = language in (None, Language.SHELL)
        if traits & (gate.SECRET | gate.NETWORK) and is_shell and re.search(SCRIPT_NAME, code):
            traits |= of_scripts
        if traits:
            blocks.append(Block(start, code, language, traits, words))
    chosen = {block.start: block for block in blocks if gate.is_worth_following(block.traits)}
    for first, second in _partners(blocks):
        chosen.update({first.start: first, second.start: second})
    return [_with_language(block) for _, block in sorted(chosen.items())]


def _partners(blocks: list[Block]) -> Iterator[tuple[Block, Block]]:
    together = 0
    for block in blocks:
        together |= block.traits & ~gate.DESTROYS
    if not gate.is_worth_following(together):
        return
    makers: dict[str, Block] = {}
    for block in sorted(blocks, key=lambda block: block.start):
        for name in block.words & makers.keys():
            given = makers[name].traits
            if (given & gate.SECRET and block.traits & gate.NETWORK) or (
                given & (gate.NETWORK | gate.DECODES) and block.traits & gate.RUNS
            ):
                yield makers[name], block
        if block.traits & (gate.SECRET | gate.NETWORK | gate.DECODES):
            makers.update(dict.fromkeys(re.findall(_MADE, "\n" + block.code.lower()), block))


def _with_language(block: Block) -> Block:
    if block.language:
        return block
    guesses = (language for language, sign in _LOOKS_LIKE.items() if re.search(sign, block.code[:2000]))
    # In a block that may be prose, "don't" opens no string, and an arrow is no redirection.
    code = re.sub(r"'(?<=[a-z]')(?=(?:s|t|re|ll|ve|d|m) )", " ", block.code)
    return block._replace(code=code.replace(" -> ", "    "), language=next(guesses, Language.SHELL))


def _code_in(file: SkillFile) -> Iterator[tuple[int, int, Language | None]]:
    """The span of each piece of code, and its language where that is stated."""
    if file.language.is_prose:
        for fence in file.fences:
            language = fence.language
            if language.is_code or language.is_prose:
                yield fence.start, fence.end, language if fence.label and language.is_code else None
        if not file.words.isdisjoint(INLINE):
            yield from _inline_code(file)
    elif file.language is Language.MARKUP and "script" in file.words:
        for script in re.finditer(r"<script\b[^<>]{0,500}>((?:[^<]+|<(?!/script))*)", file.lowered):
            yield *script.span(1), Language.JAVASCRIPT
    elif extension(file.path) in ("yml", "yaml"):
        for command in re.finditer(_CONFIGURED, file.text):
            yield *command.span(1 if command[1] else 3), None


def _inline_code(file: SkillFile) -> Iterator[tuple[int, int, None]]:
    position, spans = 0, re.compile(_SPANS)
    for start, end in [*((fence.start, fence.end) for fence in file.fences), (len(file.text), 0)]:
        for span in spans.finditer(file.text, position, start):
            code = span[group := span.lastindex or 1]
            if (" " in code or code.startswith("./")) and "`" not in code:
                yield *span.span(group), None
        position = end
