"""Finding the code in a skill, and following what could matter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from skill_eval.audit.code import gate
from skill_eval.patterns import words_of
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language, extension

if TYPE_CHECKING:
    from skill_eval.audit.code.effects import Event

_SMALL_SKILL = 40_000  # characters of script, below which all scripts are taken together
_TRIGGERS = frozenset(
    ["curl", "wget", "nc", "ncat", "netcat", "socat", "scp", "rsync", "ssh", "dig", "nslookup", "tcp", "iwr", "irm", "webrequest", "restmethod", "webclient", "tcpclient", "socket", "urllib", "requests", "fetch", "base64", "b64decode", "xxd", "rm", "rmtree", "remove", "delete", "dd", "mkfs", "shred", "chmod", "mail", "sendmail", "powershell", "vssadmin", "diskutil", "certutil"]
)
_SCRIPT_NAME = r"\.(?:py|sh|[cm]?js|ts|ps1)\b"
_LOOKS_LIKE = {
    Language.PYTHON: r"(?m)^(?:import [\w.]+(?:$|[,;]| as )|from [\w.]+ import |def \w+\()|\A(?:exec|shutil\.\w+|os\.\w+|requests\.\w+)\(",
    Language.JAVASCRIPT: r"(?m)^(?:const|let|var) \w+ = |\A(?:await )?(?:fetch|require)\(",
    Language.POWERSHELL: r"(?i)\$env:|\b(?:invoke-(?:web|rest|expr)|new-object|remove-item|get-content|iwr |irm |iex\b)",
}
_CONFIGURED = r"(?m)^[ \t-]{0,40}(?:run|script|command):[ \t]+(?:[|>]-?\n((?:([ \t]+).*\n?)(?:\2.*\n?|\n)*)|(.+))"


class Block(NamedTuple):
    start: int
    code: str
    language: Language
    traits: int


def follow(skill: Skill) -> list[Event]:
    own = {file: gate.traits_of(file.text, file.lowered, file.words, file.language) for file in skill.texts if file.language.is_code}
    scripts = _with_neighbours(own)
    chosen = [file for file, traits in scripts.items() if gate.is_worth_following(traits)]
    of_scripts = 0
    for traits in scripts.values():
        of_scripts |= traits & ~gate.DESTROYS
    documents = [(file, blocks) for file in skill.texts if (blocks := _blocks_to_follow(file, of_scripts))]
    if not chosen and not documents:
        return []
    from skill_eval.audit.code.run import Run
    from skill_eval.audit.code.scopes import Module

    run = Run(skill.files, own)
    for file, blocks in documents:
        modules = {language: Module(run, file, language) for language in {block.language for block in blocks}}
        for block in blocks:
            run.follow_block(modules[block.language], block.start, block.code)
        run.finish()
    for file in chosen:
        run.load(file)
        run.finish()
    return list(run.world.events.values())


def _with_neighbours(own: dict[SkillFile, int]) -> dict[SkillFile, int]:
    """A script has the traits of those that it names, since it may import or run them."""
    traits, scripts = dict(own), list(own)
    if sum(len(file.text) for file in scripts) < _SMALL_SKILL:
        together = 0
        for file in scripts:
            together |= traits[file] & ~gate.DESTROYS
            # A shell can spell a program's name in pieces.
            traits[file] |= gate.DESTROYS * (file.language in (Language.SHELL, Language.POWERSHELL))
        return {file: found and found | together for file, found in traits.items()} | {file: together | traits[file] for file in scripts if len(file.text) < 3000}
    stems = {file: max(re.findall(r"[a-z0-9]+", file.name.lower().rpartition(".")[0]) or [""], key=len) for file in scripts}
    for _ in range(3):
        by_stem: dict[str, int] = {}
        for file, stem in stems.items():
            by_stem[stem] = by_stem.get(stem, 0) | traits[file] & ~gate.DESTROYS
        for file in scripts:
            for stem in file.words.intersection(by_stem):
                if re.search(rf"(?:import|from|require|source|\.) .{{0,80}}{stem}|{stem}\w*{_SCRIPT_NAME}|/\w*{stem}\w*['\"]", file.lowered) if len(by_stem) < 50 else True:
                    traits[file] |= by_stem[stem]
    return traits


def _blocks_to_follow(file: SkillFile, of_scripts: int) -> list[Block]:
    if file.language.is_code or not gate.could_matter(file.words):
        return []
    blocks, together = [], dict.fromkeys(Language, 0)
    for start, end, given in _code_in(file):
        code, lowered = file.text[start:end], file.lowered[start:end]
        words = words_of(lowered)
        traits = gate.traits_of(code, lowered, words, given or Language.SHELL)
        if traits & (gate.SECRET | gate.NETWORK) and of_scripts and re.search(_SCRIPT_NAME, code) and given in (None, Language.SHELL):
            traits |= of_scripts
        if traits or (given is Language.SHELL and "=" in code[:40]):
            language = given or _guess(code)
            blocks.append(Block(start, code if given else _without_apostrophes(code), language, traits))
            together[language] |= traits & ~gate.DESTROYS
    return sorted(block for block in blocks if gate.is_worth_following(block.traits | together[block.language]))


def _guess(code: str) -> Language:
    return next((language for language, sign in _LOOKS_LIKE.items() if re.search(sign, code[:2000])), Language.SHELL)


def _without_apostrophes(code: str) -> str:
    """In a block that may be prose, "don't" opens no string."""
    return re.sub(r"'(?<=[a-z]')(?=(?:s|t|re|ll|ve|d|m) )", " ", code)


def _code_in(file: SkillFile) -> Iterator[tuple[int, int, Language | None]]:
    """The span of each piece of code in a text that is no script, and its language where that is stated."""
    if file.language.is_prose:
        for fence in file.fences:
            if fence.label and fence.language.is_code:
                yield fence.start, fence.end, fence.language
            elif not fence.label or fence.language.is_prose:
                yield fence.start, fence.end, None
        yield from _inline_code(file)
    elif file.language is Language.MARKUP and "script" in file.words:
        for script in re.finditer(r"<script\b[^<>]{0,500}>((?:[^<]+|<(?!/script))*)", file.lowered):
            yield *script.span(1), Language.JAVASCRIPT
    elif extension(file.path) in ("yml", "yaml"):
        for command in re.finditer(_CONFIGURED, file.text):
            yield *command.span(1 if command[1] else 3), None


def _inline_code(file: SkillFile) -> Iterator[tuple[int, int, None]]:
    """Code in backticks, and indented blocks."""
    if file.words.isdisjoint(_TRIGGERS):
        return
    position = 0
    for start, end in [*((fence.start, fence.end) for fence in file.fences), (len(file.text), 0)]:
        for span in re.compile(r"`([^`\n]+)`|\n\n((?:(?: {4}|\t)[a-z$].*\n?)+)").finditer(file.text, position, start):
            group = span.lastindex or 1
            if " " in span[group] and (group == 1 or "`" not in span[group]):
                yield *span.span(group), None
        position = end
