"""Following all the code of one skill: its scripts, its documents' blocks, and the code that those run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from skill_eval.audit.code import functions, interpreter
from skill_eval.audit.code.budget import Budget
from skill_eval.audit.code.documents import CodeBlock, recipes_in
from skill_eval.audit.code.effects import World
from skill_eval.audit.code.events import Act, Kind, LibraryCall, Started
from skill_eval.audit.code.own_files import OwnFiles
from skill_eval.audit.code.parse import Parsed, parse, tree
from skill_eval.audit.code.scopes import Closure, Module, Outcome, Scope
from skill_eval.audit.code.sensitive import is_telling
from skill_eval.audit.code.values import (
    CUT,
    LONGEST_TEXT,
    NOTHING,
    Value,
    collection,
    either,
    element,
    fingerprint,
)
from skill_eval.audit.rule import Step
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, extension, language_of

if TYPE_CHECKING:
    from skill_eval.audit.code.tracer import Tracer

LONGEST_CODE = 4 << 20
_DEEPEST_STRING = 8
_DEEPEST_IMPORT = 30
_DATA = r"(?<![\w+/=])[\w+/=]{300,}"  # such as pictures in base64, which do not count toward the length
_NO_FUNCTION = tree.Function("", [], tree.UNKNOWN)
_parse_short = lru_cache(maxsize=2048)(parse)  # documents repeat their commands
_SHELLS = (Language.SHELL, Language.POWERSHELL)


class Analysis:
    def __init__(self, files: list[SkillFile], tracer: Tracer | None = None) -> None:
        self.tracer = tracer
        self.own_files = OwnFiles(files)
        self.world = World(tracer, self.note_gain)
        self.budget = Budget()
        self.stdin = NOTHING
        self.pipes = 0  # above zero in a stage that another is piped into
        self.connection = NOTHING  # the last one that a shell opened
        self.promised = NOTHING  # what the promise being made was resolved with
        self.call_depth = 0
        self.epoch = 0  # rises when shared state gains something, so that functions are followed again
        self.runs = 0  # rises when a program is started or a text is run
        self.active: dict[tree.Function, int] = {}  # how many calls of each are under way
        self.closures: list[Closure] = []
        self.defined: dict[tuple[tree.Function, int], Closure] = {}
        self.symbols: dict[SkillFile, dict[str | int, Value]] = {}
        self.calls: dict[SkillFile, list[LibraryCall]] = {}
        self.started: dict[SkillFile, list[Started]] = {}
        self.users: dict[SkillFile, set[SkillFile]] = {}
        self._modules: dict[SkillFile, Module] = {}
        self._trees: dict[tuple[str, Language], tree.Node] = {}
        self._outputs: dict[tuple[SkillFile, int], Value] = {}
        self._gains: set[object] = set()
        self._symbol_count = 0
        self._string_depth = 0
        self._import_depth = 0
        self._place: Step | None = None  # where a shortfall is reported

    def new_symbol(self) -> Value:
        self._symbol_count += 1
        return Value((tree.HOLE + chr(0xF0000 + self._symbol_count % 0xFFFE),))

    def invoke(self, closure: Closure, arguments: Value) -> Outcome:
        return functions.invoke(closure, arguments)

    def note_gain(self, gained: object) -> None:
        self._gains.add(gained)
        self.epoch = len(self._gains)

    def release(self) -> None:
        """A function and its scope hold each other. Once parted, they are freed at once."""
        for closure in self.closures:
            closure.scope.names.clear()
            closure.outcomes.clear()
            closure.node = _NO_FUNCTION
        for module in self._modules.values():
            module.names.clear()
        self.closures.clear()
        self.active.clear()
        self.symbols.clear()
        self._trees.clear()

    def may_repeat(self) -> bool:
        if not self.budget.allows_detail:
            self.fall_short(Act.SKIM, "its loops take too many steps to follow turn by turn")
        return self.budget.allows_detail

    def fall_short(self, act: Act, reason: str) -> None:
        if self._place:
            self.world.record(act, self._place._replace(note=reason))

    def follow_script(self, file: SkillFile) -> None:
        if file not in self._modules:
            self._begin(file)
            self.load(file)
            self._follow_uncalled()

    def follow_document(self, file: SkillFile, blocks: Iterable[CodeBlock]) -> None:
        """The blocks of one language share their names, as they would in one terminal or one program."""
        self._begin(file)
        modules: dict[Language, Module] = {}
        for start, code, language, is_labelled in blocks:
            if language not in modules:
                modules[language] = Module(self, file, language)
            self.world.begin_block()
            self._follow_block(modules[language], start, code, is_labelled)
        self._follow_uncalled()

    def _begin(self, file: SkillFile) -> None:
        self.budget, self._place = Budget(), Step(file, 0, "")
        self.world.begin_block()
        self.world.disk.folder = ""
        self.world.on_path.clear()

    def load(
        self, file: SkillFile, user: SkillFile | None = None, language: Language | None = None
    ) -> Module | None:
        """None where imports nest too deeply. The file is then followed later, by itself."""
        if user:
            self.users.setdefault(file, set()).add(user)
        if file not in self._modules:
            if self._import_depth >= _DEEPEST_IMPORT:
                self.fall_short(Act.SKIM, "its imports nest too deeply")
                return None
            language = file.language if file.language.is_code else language or Language.SHELL
            code = file.text
            if extension(file.path) in ("makefile", "mk"):
                code, language = recipes_in(code), Language.SHELL
            self._modules[file] = module = Module(self, file, language)
            outer = self.stdin, self.pipes, self.world.disk.folder
            self.stdin, self.pipes = NOTHING, 0
            self._import_depth += 1
            self._follow_block(module, 0, code, should_parse=code is file.text)
            self._import_depth -= 1
            self.stdin, self.pipes, self.world.disk.folder = outer
        return self._modules[file]

    def _follow_block(self, module: Module, start: int, code: str, should_parse: bool) -> None:
        def follow() -> None:
            root, fault_at = self._parse(code, module.language)
            if fault_at is not None and should_parse and not module.file.origin:
                self.world.record(Act.READ_LOOSELY, Step(module.file, start + min(fault_at, len(code)), ""))
            module.output = self._evaluate(root, Scope(module, base=start))

        self.budget.grant(code)
        self._within_limits(follow, module.file, start)

    def _within_limits(self, follow: Callable[[], object], file: SkillFile, offset: int) -> None:
        before = self.stdin, self.pipes, self._string_depth, self._import_depth
        try:
            follow()
        except (tree.PastLimit, RecursionError) as limit:
            reason = "it nests too deeply" if isinstance(limit, RecursionError) else str(limit)
            self.world.record(Act.GIVE_UP, Step(file, offset, reason))
            self.stdin, self.pipes, self._string_depth, self._import_depth = before

    def _parse(self, code: str, language: Language) -> Parsed:
        if len(code) > LONGEST_CODE and len(re.sub(_DATA, "", code)) > LONGEST_CODE:
            raise tree.PastLimit(f"it is longer than {LONGEST_CODE >> 20} MiB")
        if len(code) < 200 and not self.tracer:
            return _parse_short(code, language)
        return parse(code, language, place_texts=self.tracer is not None)

    def _evaluate(self, root: tree.Node, scope: Scope) -> Value:
        result = interpreter.evaluate(root, scope)
        return element(result) if scope.module.language in _SHELLS else scope.module.output

    def _follow_uncalled(self) -> None:
        """Follow the functions that nothing called, again if a later one left something for them."""
        uncalled: list[tuple[Closure, int]] = []
        done = 0
        while done < len(self.defined):
            waiting, done = list(self.defined.values())[done:], len(self.defined)
            for closure in waiting:
                if not closure.times_followed:
                    self._follow_alone(closure)
                    uncalled.append((closure, self.epoch))
        for closure, epoch in uncalled:
            if epoch != self.epoch and closure.acts:
                self._follow_alone(closure)
        self.defined.clear()

    def _follow_alone(self, closure: Closure) -> None:
        def follow() -> None:
            result, _ = functions.invoke(closure, NOTHING)
            if self.tracer:
                self.tracer.hand_over(result, closure.scope)

        self._within_limits(follow, closure.scope.module.file, closure.scope.offset(0))

    def run_code(self, code: Value, language: Language, scope: Scope, at: int, inline: bool = False) -> Value:
        """Text that is run as code. `inline` code shares the names of the code that runs it."""
        step = scope.step(at)
        self.runs += 1
        # In a command line, only what stands in a program's place is run; the rest are its arguments.
        is_spliced = language in _SHELLS and tree.HOLE in code.text and not code.is_unknown
        self.world.execute(
            code.without(Kind.DOWNLOAD, Kind.DECODED, Kind.SOCKET) if is_spliced else code, step
        )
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
            elif tree.HOLE in text:
                self.world.record(Act.RUN_UNKNOWN, step)
        return either(outputs)

    def _nested(self, code: str, scope: Scope) -> Value:
        if self._string_depth >= _DEEPEST_STRING:
            raise tree.PastLimit(f"it runs code within code more than {_DEEPEST_STRING} levels deep")
        key = (code, scope.module.language)
        if key not in self._trees:
            self.budget.pay_to_read(code)
            self._trees[key] = self._parse(*key)[0]
        self.budget.pay_to_read("")
        self._string_depth += 1
        output = self._evaluate(self._trees[key], scope)
        self._string_depth -= 1
        return output

    def run_file(
        self, words: list[Value], language: Language | None, scope: Scope, at: int, inline: bool = False
    ) -> Value:
        """A script that was downloaded, written by the code, or shipped with the skill."""
        path, step = words[0], scope.step(at)
        if path.ref == "<file>":
            return self.run_code(path, language or Language.SHELL, scope, at)
        if (stored := self.world.stored(path)).is_unknown:
            self.world.execute(stored, step)
        elif stored.marks:
            self.run_code(stored, language or Language.SHELL, scope, at)
        files = [file for text in path.texts for file in self.own_files.named(text, step.file)]
        if not files and re.match(r"/tmp/|\0.?/|[\w.-]+/", path.text):
            self.world.execute(self.world.unpacked, step, Act.INSTALL)
        outputs = []
        for file in files:
            # A document is run only where an interpreter is told to.
            is_script = file.language.is_code or language is not None
            if file is step.file or not is_script or not (module := self.load(file, step.file, language)):
                continue
            if inline:
                self.budget.spent += len(module.names)
                scope.module.names.update(module.names)
            outputs.append(module.output if inline else self._run_with(module, words))
        return either(outputs)

    def _run_with(self, loaded: Module, words: list[Value]) -> Value:
        """A script is followed anew for a secret, a download, an address or a sensitive path."""
        given = [
            word
            for word in (self.stdin, *words[1:])
            if word.marks or is_telling(word.text) or self.world.stored(word).marks
        ]
        key = (loaded.file, fingerprint(collection(given)))
        if given and key not in self._outputs:
            self._outputs[key] = loaded.output
            module = Module(self, loaded.file, loaded.language)
            module.argv = collection(words)
            module.names.update({str(index): word for index, word in enumerate(words)})
            module.names["@"] = collection(words[1:])
            if loaded.file not in self.budget.scripts:
                self.budget.scripts.add(loaded.file)
                self.budget.grant(loaded.file.text)
            if self.budget.allows_detail or (self.budget.allows_more and any(word.marks for word in given)):
                known = len(self.defined)
                self._outputs[key] = self._nested(loaded.file.text, Scope(module))
                for function in list(self.defined)[known:]:  # the first reading follows the uncalled ones
                    del self.defined[function]
            else:
                self.fall_short(Act.SKIM, "it runs scripts in too many ways to follow each")
        return self._outputs.get(key, loaded.output)

    def save(self, path: Value, content: Value, scope: Scope, at: int, is_open: bool = False) -> None:
        """A script that the code writes is code too."""
        self.world.write(path, content, scope.step(at), is_open)
        if not content.is_unknown and (language := language_of(path.text[-400:], content.text[:200])).is_code:
            outer, self.stdin = self.stdin, NOTHING
            self.run_code(
                Value(tuple(text.replace(CUT, "\n") for text in content.texts)), language, scope, at
            )
            self.stdin = outer
