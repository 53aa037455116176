"""Running the gate: a skill before and after a change, then the re-runs of what looks worse."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from skill_eval.commands.shared.earlier import EarlierTree
from skill_eval.commands.shared.member import current_member
from skill_eval.commands.shared.messages import say
from skill_eval.commands.shared.publishing import choose_destination, explain_if_incomplete, publish
from skill_eval.commands.shared.session import Session, open_session
from skill_eval.commands.shared.show_hint import show_command
from skill_eval.commands.shared.surroundings import surroundings
from skill_eval.core.paths import absolute
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import Case, NothingChosen, Query, Suite, load_cases, load_queries
from skill_eval.evals.comparison import measure_comparison
from skill_eval.evals.engine import Batch
from skill_eval.evals.gate.changes import is_same_skill, pickup_changed, suite_changes
from skill_eval.evals.gate.result import GateResult
from skill_eval.evals.gate.suspects import AFTER, BEFORE, find_suspects, may_hide_a_drop, settle
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.study import TRIGGER, WITH_SKILL, RunInfo, Study, case_study, run_info, trigger_arms
from skill_eval.evals.suites.finding import suite_for
from skill_eval.evals.trial import Trial
from skill_eval.report.results.gate import Gate
from skill_eval.skill.manifest import read_manifest


@dataclass(frozen=True)
class Version:
    folder: Path
    cases: Path
    queries: Path

    @classmethod
    def at(cls, folder: Path, cases: str | Path | None = None, queries: str | Path | None = None) -> Version:
        return cls(
            folder,
            absolute(cases or suite_for(folder, "cases", or_its_plugins=True)),
            absolute(queries or suite_for(folder, "queries")),
        )

    def load(self) -> tuple[Suite[Case], Suite[Query]]:
        """A suite that does not exist is empty."""
        return (
            load_cases(self.cases, self.folder) if self.cases.exists() else Suite(self.cases),
            load_queries(self.queries, self.folder) if self.queries.exists() else Suite(self.queries),
        )


def run_gate(
    skill: Path,
    baseline: Path | str,
    *,
    gated: bool,
    evals_path: str | Path | None,
    queries_path: str | Path | None,
    runs: int,
    format: str,
    output_path: str | Path | None,
    dry_run: bool,
    timeout: float,
    agent: str,
    options: TrialOptions,
) -> int:
    """`baseline` is the folder of the skill before the change, or a git revision."""
    options.validate()
    where = choose_destination(format, output_path, None)
    for named in filter(None, (evals_path, queries_path)):
        if not absolute(named).exists():
            raise SkillEvalError(f"{absolute(named)} not found.")
    result = GateResult(read_manifest(skill).name, str(skill), str(baseline), gated)
    with ExitStack() as stack:
        before: Version | None
        tree = None
        if isinstance(baseline, Path):
            before, after = Version.at(baseline), Version.at(skill)
            # As without the gate, the suites are those of the first skill unless a flag names others.
            owner = skill if evals_path and absolute(evals_path).is_relative_to(skill) else baseline
            used, home = Version.at(owner, evals_path, queries_path), baseline
        else:
            used = after = Version.at(skill, evals_path, queries_path)
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="skill-eval-")))
            tree = EarlierTree(skill, baseline, scratch)
            stack.enter_context(_naming_the_revision(tree, baseline))
            before, home = _at_revision(after, tree), skill
        if before is None:
            result.status = "new"
        else:
            cases, queries = used.load()
            if isinstance(baseline, str) or after.cases.exists():  # B need not have a suite of its own
                _list_suite_changes(result, before, after)
            suites = [path for each in (before, after, used) for path in (each.cases, each.queries)]
            reusing = replace(options, resume=not options.regrade)
            session = stack.enter_context(
                open_session(home, agent, timeout, reusing, [*suites, where.stored, where.rendered])
            )
            sides = session.stage(before.folder), session.stage(skill)
            if tree:
                result.not_gated = _not_gated(tree, sides, [*cases.items, *queries.items], suites)
                result.earlier_path = f"{baseline}:{before.folder.relative_to(tree.top).as_posix()}"
            if is_same_skill(*sides):
                result.status = "unchanged"
            elif not (studies := _studies(session, sides, cases, queries, runs, result.notes)):
                result.status = "untested"
                member = current_member()
                lost_evals = bool(result.suite_changes) or before.cases.exists()
                result.needs_evals = not (member and member.in_folder) or lost_evals
            elif dry_run:
                for study in studies:
                    session.print_plan(study)
                if gated:
                    say("Each case that looks worse would then be run again on both sides.")
                return 0
            else:
                _measure(session, studies, result, options.resume or options.regrade)
    if member := current_member():
        member.is_idle = result.status != "compared"
    doubted = [*result.confirmed, *(suspect for suspect in result.suspects if suspect.finding == "open")]
    hint = show_command(home, doubted[0].id, agent, options) if doubted else ""
    publish(Gate(result).with_next_step(hint), where, output_path, result.complete)
    explain_if_incomplete(result.infos)
    return result.exit_code


def _at_revision(today: Version, tree: EarlierTree) -> Version | None:
    folder = tree.skill(today.folder)
    if folder is None:
        return None
    cases, queries = today.load()
    items: list[Case | Query] = [*cases.items, *queries.items]
    inputs = [
        path for item in items for path in (*item.files.values(), *item.world.skills, *item.world.plugins)
    ]
    inputs += [path for case in cases.items for path in case.scripts.values()]
    tree.counterparts(inputs, today.folder, folder)
    named = [tree.counterparts([path], today.folder, folder) for path in (today.cases, today.queries)]
    return Version.at(folder, *(next(filter(Path.exists, paths), None) for paths in named))


@contextmanager
def _naming_the_revision(tree: EarlierTree, ref: str) -> Iterator[None]:
    """An error in the old side would name a folder that is gone by the time it is read."""
    try:
        yield
    except SkillEvalError as error:
        if str(tree.top) not in str(error):
            raise
        message, hint = (
            text.replace(f"{tree.top}{os.sep}", f"{ref}:") for text in (error.message, error.hint)
        )
        raise SkillEvalError(f"as it was at {ref}, {message}", hint) from error


def _not_gated(
    tree: EarlierTree, sides: Sequence[StagedSkill], items: Sequence[Case | Query], suites: Sequence[Path]
) -> list[str]:
    """What changed around the skill, but is the same on both sides or is on neither."""
    skill, top = sides[1], tree.work_tree
    shared = {Path(os.path.normpath(skill.source / name)) for side in sides for name in side.shared}
    return [
        path.relative_to(top).as_posix()
        for path in tree.changed(surroundings(skill, (item.world for item in items), top))
        if path not in shared
        and not any(map(path.is_relative_to, (skill.source, *suites)))
        and "evals" not in path.relative_to(top).parts
    ]


def _list_suite_changes(result: GateResult, before: Version, after: Version) -> None:
    try:
        (old_cases, old_queries), (cases, queries) = before.load(), after.load()
    except SkillEvalError as error:
        reason = error.message.replace(str(before.folder), result.baseline)
        result.notes.append(f"Removed and edited cases cannot be listed: {reason}")
    else:
        result.suite_changes = [*suite_changes(old_cases, cases), *suite_changes(old_queries, queries)]


def _studies(
    session: Session,
    sides: tuple[StagedSkill, StagedSkill],
    cases: Suite[Case],
    queries: Suite[Query],
    runs: int,
    notes: list[str],
) -> list[Study]:
    """The trials are stored as those of `functional` and `trigger` are, so that each serves the others."""
    options, arms = session.engine.options, {BEFORE: sides[:1], AFTER: sides[1:]}
    studies, unchosen = [], None
    if cases.items or cases.skipped:
        try:
            study = case_study("compare", arms, cases.part(options.tag, options.case), runs, session.stager)
            studies.append(_stored_as(WITH_SKILL, study))
        except NothingChosen as error:
            unchosen = error
    if pickup_changed(*sides) and not queries.items:
        notes.append("The description changed, and there is no trigger query to try it on.")
    elif pickup_changed(*sides):
        try:
            study = trigger_arms(arms, queries.part(options.tag, options.case), runs, session.stager)
            studies.append(_stored_as(TRIGGER, study))
        except NothingChosen as error:
            unchosen = unchosen or error
        if studies and not cases.items:
            notes.append("There is no case, so only the description was tried.")
    if unchosen and not studies:
        raise unchosen
    if unchosen:
        notes.append(f"This is a partial run: {unchosen.message}")
    return studies


def _stored_as(condition: str, study: Study) -> Study:
    """A key leaves out the shared files, so sides that differ only in those need two names."""
    before, after = study.skills
    names = {BEFORE: condition, AFTER: f"{condition}, after" if before.digest == after.digest else condition}
    return replace(study, specs=[replace(spec, stored_as=names[spec.condition]) for spec in study.specs])


def _first_runs(
    session: Session, study: Study, may_be_empty: bool, renew: bool
) -> tuple[list[Trial], RunInfo]:
    """The old side may have failed for a cause that is gone, such as a missing tool, so it runs anew."""
    engine = session.engine
    stored = [spec for spec in study.specs if renew and engine.workload([spec]).stored]
    trials, info = session.run(study, may_be_empty=may_be_empty, is_prepared=True)
    doubted = may_hide_a_drop(stored, trials)
    if not doubted or not info.complete:
        return trials, info
    again = session.run_more("stored failures", [replace(spec, fresh=True) for spec in doubted])
    replaced = {(spec.case.id, spec.condition, spec.repeat) for spec in doubted}
    kept = [trial for trial in trials if (trial.case_id, trial.condition, trial.repeat) not in replaced]
    place = {(spec.case.id, spec.condition, spec.repeat): n for n, spec in enumerate(study.specs)}
    trials = sorted(kept + again.trials, key=lambda each: place[each.case_id, each.condition, each.repeat])
    whole = Batch(trials, info.planned, max(0, info.reused - len(doubted)), info.spent + again.spent)
    renewed = run_info(study, whole, engine.calls.agent, engine.calls.halt, engine.options, info.control)
    return trials, replace(renewed, warnings=info.warnings, confounds=info.confounds)


def _measure(session: Session, studies: Sequence[Study], result: GateResult, resume: bool) -> None:
    for study in studies:
        session.prepare(study)
    for study in studies:
        trials, info = _first_runs(session, study, bool(result.infos), renew=result.gated and not resume)
        old, new = study.skills
        named = replace(study, skills=(replace(old, source=Path(result.earlier_path or old.source)), new))
        if study.kind == "trigger":
            result.queries = measure_comparison(named, trials, info)
        else:
            result.cases = measure_comparison(named, trials, info)
        result.suspects += find_suspects(study.specs, trials)
    if not (result.gated and result.suspects and result.complete):
        return
    batches: list[Batch] = []

    def run_again(specs: Sequence[TrialSpec]) -> list[Trial]:
        batches.append(session.run_more(f"re-run {len(batches) + 1}", specs))
        return batches[-1].trials

    settle(result.suspects, run_again, resume)
    calls = session.engine.calls
    result.reruns = run_info(
        studies[0], Batch.joined(batches), calls.agent, calls.halt, session.engine.options, None
    )
