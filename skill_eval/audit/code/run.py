"""Following all the code of one skill, within limits."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from skill_eval.audit.code import machine
from skill_eval.audit.code.documents import Block
from skill_eval.audit.code.effects import World
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.gate import DESTROYS, NETWORK, SECRET
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.scopes import Closure, Module, Scope
from skill_eval.audit.code.sensitive import normal_path, stores_at
from skill_eval.audit.code.values import CUT, LONGEST_TEXT, NOTHING, Value, collection, either, element
from skill_eval.audit.rule import Step
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, language_of

LONGEST_CODE = 1 << 20
MOST_STEPS = 3_000_000
_STEPS_PER_CHARACTER = 3
_SPARE_STEPS = 100_000
_DEEPEST_STRING = 8
_SMALL_MODULE = 3000  # it may hold only a URL or a path
_DATA = r"(?<![\w+/=])[\w+/=]{300,}"  # such as pictures in base64, which do not count toward the length
_MODULE_SUFFIXES = ("", ".py", ".js", ".mjs", ".cjs", ".ts", "/__init__.py", "/index.js")


def parse(code: str, language: Language) -> tree.Node:
    if len(code) > LONGEST_CODE:
        code = re.sub(_DATA, lambda data: " " * len(data[0]), code)
        if len(code) - code.count(" " * 100) * 100 > LONGEST_CODE:
            raise tree.PastLimit("it is longer than 1 MiB")
    if language is Language.SHELL:
        from skill_eval.audit.code.parse import shell

        return shell.parse(code)
    if language is Language.POWERSHELL:
        from skill_eval.audit.code.parse import powershell

        return powershell.parse(code)
    if language is Language.PYTHON:
        from skill_eval.audit.code.parse import python

        if parsed := python.parse(code):
            return parsed
    from skill_eval.audit.code.parse import tokens

    return tokens.parse(code, hash_comments=language in (Language.PYTHON, Language.HASH_CODE))


class Run:
    def __init__(self, files: list[SkillFile], traits: Mapping[SkillFile, int]) -> None:
        self._traits = traits
        self.world = World()
        self.stdin = NOTHING
        self.connection = NOTHING  # the last one that a shell opened
        self.methods: dict[str, Value] = {}
        self.fields: dict[str, Value] = {}
        self.epoch = 0  # rises when shared state gains a mark, so that functions are followed again
        self._by_path = {file.path: file for file in files}
        self._by_name = {file.name: file for file in files}
        self._modules: dict[SkillFile, Module] = {}
        self._closures: list[Closure] = []
        self._defined: set[int] = set()
        self._symbols: dict[object, Value] = {}
        self._steps_left = _SPARE_STEPS
        self._steps_granted = 0
        self._string_depth = 0

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise tree.PastLimit("it takes too many steps to follow")

    def symbol(self, name: str | int, scope: Scope) -> Value:
        """An unknown text that equals itself, so that a file in a variable can be written and then run."""
        key = (name, scope.module.file)
        if key not in self._symbols:
            self._symbols[key] = Value((tree.HOLE + chr(0xF0000 + len(self._symbols) % 0xFFFE),))
        return self._symbols[key]

    def closure(self, node: tree.Function, scope: Scope) -> Closure:
        closure = Closure(node, scope)
        if id(node) not in self._defined:
            self._defined.add(id(node))
            self._closures.append(closure)
        return closure

    def invoke(self, closure: Closure, arguments: Value) -> Value:
        return machine.invoke(closure, arguments)

    def set_field(self, name: str, value: Value) -> None:
        old = self.fields.get(name, NOTHING)
        self.fields[name] = either([value, old])
        self.epoch += len(self.fields[name].marks) > len(old.marks)

    def own_file(self, path: str, beside: SkillFile, is_import: bool = False) -> SkillFile | None:
        path = path[-400:].replace("\\", "/")
        for suffix in _MODULE_SUFFIXES if is_import else ("",):
            near = posixpath.normpath(posixpath.join(posixpath.dirname(beside.path), path + suffix))
            file = self._by_path.get(near) or self._by_name.get(posixpath.basename(path) + suffix)
            if file and (not is_import or self._is_worth_importing(file)):
                return file
        return None

    def _is_worth_importing(self, file: SkillFile) -> bool:
        return file in self._traits and bool(self._traits[file] & ~DESTROYS or len(file.text) < _SMALL_MODULE)

    @contextmanager
    def _within_limits(self, file: SkillFile, offset: int) -> Iterator[None]:
        try:
            yield
        except (tree.PastLimit, RecursionError) as limit:
            reason = "its calls nest too deeply" if isinstance(limit, RecursionError) else str(limit)
            self.world.record(Act.GIVE_UP, Step(file, offset, reason))
            self.stdin, self._string_depth = NOTHING, 0

    def _grant(self, code: str) -> None:
        steps = min(
            _STEPS_PER_CHARACTER * min(len(code), LONGEST_CODE) + 100, MOST_STEPS - self._steps_granted
        )
        self._steps_granted += steps
        self._steps_left = max(0, self._steps_left) + steps

    def _evaluate(self, code: str, scope: Scope) -> Value:
        self.spend(min(len(code), LONGEST_CODE) // 2)
        module = scope.module
        parsed = parse(code, module.language)
        if module.language is Language.JAVASCRIPT and isinstance(parsed, tree.Group):  # functions are hoisted
            parsed.items.sort(key=lambda item: not isinstance(item, tree.Function))
        result = machine.evaluate(parsed, scope)
        return element(result) if module.language in (Language.SHELL, Language.POWERSHELL) else module.output

    def follow_document(self, file: SkillFile, blocks: list[Block]) -> None:
        """The blocks of one language share their names, as they would in one terminal or one program."""
        modules: dict[Language, Module] = {}
        for block in blocks:
            language = block.language or Language.SHELL
            self.follow_block(
                modules.setdefault(language, Module(self, file, language)), block.start, block.code
            )
        self.finish()

    def follow_block(self, module: Module, start: int, code: str) -> None:
        self._grant(code)
        self.world.unpacked = NOTHING
        with self._within_limits(module.file, start):
            module.output = self._evaluate(code, Scope(module, base=start))

    def load(self, file: SkillFile, language: Language | None = None) -> Module:
        if file not in self._modules:
            self._modules[file] = Module(
                self, file, file.language if file.language.is_code else language or Language.SHELL
            )
            self.follow_block(self._modules[file], 0, file.text)
        return self._modules[file]

    def finish(self) -> None:
        """Follow the functions that nothing called, again if one of them left a secret for another."""
        idle, epoch, index = [], self.epoch, 0
        while index < len(self._closures):
            closure, index = self._closures[index], index + 1
            if not closure.calls:
                idle.append(closure)
                self._follow_idle(closure)
        for closure in idle if epoch != self.epoch else ():
            self._follow_idle(closure)
        self._closures.clear()
        self._defined.clear()

    def _follow_idle(self, closure: Closure) -> None:
        with self._within_limits(closure.scope.module.file, closure.scope.step(0).offset):
            machine.invoke(closure, NOTHING)

    def run_code(self, code: Value, language: Language, scope: Scope, at: int, inline: bool = False) -> Value:
        """Text that is run as code. `inline` code shares the names of the code that runs it."""
        step = scope.step(at)
        # In a command line, only what stands in a program's place is run; the rest are its arguments.
        is_spliced = (
            language in (Language.SHELL, Language.POWERSHELL)
            and tree.HOLE in code.text
            and not code.is_unknown
        )
        self.world.execute(code.without(Kind.DOWNLOAD, Kind.DECODED) if is_spliced else code, step)
        if CUT in code.text and len(code.text) >= LONGEST_TEXT:
            raise tree.PastLimit(f"it builds and runs a text of more than {LONGEST_TEXT:,} characters")
        outputs = []
        for text in code.texts:
            if len(text) > 2:
                module = Module(self, step.file, language, step.offset)
                module.holes = code.marks
                if inline or language is scope.module.language is Language.SHELL:
                    module.names = scope.module.names
                outputs.append(self._nested(text, Scope(module, scope if inline else None)))
        return either(outputs)

    def _nested(self, code: str, scope: Scope) -> Value:
        if self._string_depth >= _DEEPEST_STRING:
            raise tree.PastLimit(f"it runs code within code more than {_DEEPEST_STRING} levels deep")
        self._string_depth += 1
        output = self._evaluate(code, scope)
        self._string_depth -= 1
        return output

    def run_file(
        self, words: list[Value], language: Language | None, scope: Scope, at: int, inline: bool = False
    ) -> Value:
        """A script that was downloaded, written by the code, or shipped with the skill."""
        path, step = words[0], scope.step(at)
        if path.ref == "<file>":
            return self.run_code(path, language or Language.SHELL, scope, at)
        file = self.own_file(path.text, step.file)
        if (stored := self.world.stored(path)).is_unknown:
            self.world.execute(stored, step)
        elif stored.marks:
            self.run_code(stored, language or Language.SHELL, scope, at)
        if file is None or file is step.file:
            if re.match(r"/tmp/|\0.?/|[\w.-]+/", path.text):
                self.world.execute(self.world.unpacked, step, Act.INSTALL)
            return NOTHING
        telling = self.stdin.marks or any(
            word.marks or "://" in word.text or stores_at(normal_path(word.text)) for word in words[1:]
        )
        if not (telling or inline or self._traits.get(file, SECRET) & (SECRET | NETWORK)):
            return NOTHING
        module = self.load(file, language)
        if inline:
            self.spend(len(module.names))
            scope.module.names.update(module.names)
        elif telling and len(file.text) <= LONGEST_CODE:
            module = Module(self, file, module.language)
            module.argv = collection(words)
            module.names.update(
                {str(index): word for index, word in enumerate(words)}, **{"@": collection(words[1:])}
            )
            self._grant(file.text)
            return self._nested(file.text, Scope(module))
        return module.output

    def save(self, path: Value, content: Value, scope: Scope, at: int) -> None:
        """A script that the code writes is code too."""
        self.world.write(path, content, scope.step(at))
        if not content.is_unknown and (language := language_of(path.text[-400:], content.text[:200])).is_code:
            self.run_code(Value(content.texts), language, scope, at)
