"""`skill-eval improve`: rewrite a skill's description or body, and try the rewrite on held-out cases."""

from __future__ import annotations

import argparse
import difflib
import os
import shutil
from collections.abc import Sequence
from statistics import fmean

from skill_eval.agents.calls import Halted, NoAnswer
from skill_eval.commands.shared.messages import say, warn
from skill_eval.commands.shared.publishing import RESUME, choose_destination, exit_code, explain_if_incomplete
from skill_eval.commands.shared.session import open_session
from skill_eval.commands.shared.trial_flags import add_trial_arguments, common_arguments
from skill_eval.commands.shared.versions import Versions
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import load_cases, load_queries
from skill_eval.evals.improve.result import ImproveResult, contrast_by_task
from skill_eval.evals.improve.rewriting import Original, Part
from skill_eval.evals.improve.search import Search, require_gepa
from skill_eval.evals.improve.split import FEWEST_TO_TELL, Split, alike_cases, split_cases
from skill_eval.evals.improve.vetting import Vetting
from skill_eval.evals.options import require_between
from skill_eval.evals.pairing import pair_cases
from skill_eval.evals.recent import AFTER_REWRITE, BEFORE_REWRITE
from skill_eval.evals.suites.finding import suite_for
from skill_eval.evals.trial import Trial
from skill_eval.report.parts.numbers import count
from skill_eval.report.results.improve import Improvement
from skill_eval.skill.manifest import MANIFEST

_TRAINING = "training"
_MOST_ROUNDS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill_path", metavar="SKILL", help="the skill's folder")
    add(
        "--part",
        choices=("body", "description"),
        help="the body, from the cases (default if it has any), or the description, from the queries",
    )
    add("--write", action="store_true", help="change SKILL.md if the held-out cases show a gain")
    add("--write-unproven", action="store_true", help="the same, also for a higher score that may be chance")
    add("--rounds", type=int, default=6, metavar="N", help="the most rewrites to try (default: 6)")
    add("--holdout", type=float, default=0.5, metavar="SHARE", help="of the cases (default: 0.5)")
    add("--evals", metavar="PATH", help="a file or folder of cases (default: its own)")
    add("--queries", metavar="FILE", help="the queries (default: its own)")
    add("--runs", type=int, default=1, metavar="N", help="repeats of each case or query (default: 1)")
    add_trial_arguments(parser, output="nowhere", timeout=120)


def run(args: argparse.Namespace) -> int:
    skill, options = skill_folder(args.skill_path), common_arguments(args)["options"]
    require_between("--rounds", args.rounds, 1, _MOST_ROUNDS)
    if options.regrade or len(getattr(args, "agents", ())) > 1 or len(getattr(args, "models", ())) > 1:
        raise SkillEvalError("improve takes one --agent, one --model and no --regrade.")
    cases = absolute(args.evals or suite_for(skill, "cases"))
    queries = absolute(args.queries or suite_for(skill, "queries"))
    has_cases = args.evals or (cases.exists() and not args.queries)
    part: Part = args.part or ("body" if has_cases else "description")
    where = choose_destination(args.format, args.output, None)
    withheld = [cases, queries, where.stored, where.rendered]
    with open_session(skill, args.agent, args.timeout, options, withheld) as session:
        staged = session.stage(skill)
        suite = load_cases(cases, skill) if part == "body" else load_queries(queries, skill)
        suite.require_items()
        original = Original(skill / MANIFEST, part)
        versions = Versions(session, staged, original, suite.part(options.tag, options.case), args.runs)
        whole = versions.study({_TRAINING: original.current})
        split = split_cases(whole.specs, args.holdout)
        tasks = sum(not task.isdisjoint(split.held_out) for task in alike_cases(whole.specs))
        if tasks < FEWEST_TO_TELL:
            warn(f"it takes {FEWEST_TO_TELL} different held-out cases to show a gain, not {tasks}")
        if args.dry_run:
            _print_plan(versions, split, args.rounds)
            return 0
        require_gepa()
        session.prepare(whole)
        session.engine.calls.runner(session.engine.calls.judge_agent)
        result, text = _improve(versions, split, args.rounds, args.timeout)
    try:
        if (args.write and result.outcome == "gain") or (args.write_unproven and result.scored_higher):
            _write(versions, text)
            result.written = True
    finally:
        where.publish(Improvement(result))
    return exit_code(result.info, passed=True) if result.info else 0


def _improve(versions: Versions, split: Split, rounds: int, timeout: float) -> tuple[ImproveResult, str]:
    """The result, and the best text."""
    session, original = versions.session, versions.original
    training = {
        spec.case.id: spec for spec in versions.study({_TRAINING: original.current}, split.training).specs
    }
    vetting = Vetting(versions.skill, original, [spec.case for spec in training.values()])

    def run_training(text: str, names: Sequence[str]) -> list[Trial]:
        trials, info = session.run(versions.study({_TRAINING: text}, names), is_prepared=True)
        if not info.complete:
            explain_if_incomplete([info])
            causes = "\n".join(dict.fromkeys(shorten(trial.error, 200) for trial in info.errored))
            raise SkillEvalError(
                "the search cannot go on without those scores. SKILL.md was not changed.", causes
            )
        return trials

    search = Search(
        original,
        training,
        lambda text: vetting.objection(versions.staged(text)),
        run_training,
        session.engine,
        timeout,
    )
    try:
        best = search.best(rounds)
    except (Halted, NoAnswer) as error:
        raise SkillEvalError(f"the search stopped early: {error}", RESUME) from error
    before, after = (fmean(search.score(text, split.training)) for text in (original.current, best))
    name, path, dropped = versions.skill.name, str(versions.skill.source), list(search.dropped.values())
    result = ImproveResult(name, path, original.part, split, search.proposed, dropped, (before, after))
    if best != original.current:
        old, new = [text.removesuffix("\n").split("\n") for text in (original.text, original.text_with(best))]
        result.diff = "\n".join(difflib.unified_diff(old, new, f"a/{MANIFEST}", f"b/{MANIFEST}", lineterm=""))
        study = versions.study({BEFORE_REWRITE: original.current, AFTER_REWRITE: best}, split.held_out)
        trials, result.info = session.run(study, may_be_empty=True, is_prepared=True)
        result.cases = pair_cases(trials, AFTER_REWRITE, BEFORE_REWRITE, split.held_out)
        result.contrast = contrast_by_task(result.cases, alike_cases(study.specs))
    result.spent = session.engine.calls.spent
    return result, best


def _write(versions: Versions, text: str) -> None:
    """In one step, so that a full disk or a kill leaves the skill whole."""
    path = (versions.skill.source / MANIFEST).resolve()
    if path.read_bytes() != versions.original.data:
        raise SkillEvalError(f"{path} was edited during the run, so it was left as it is.")
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(versions.original.bytes_with(text))
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _print_plan(versions: Versions, split: Split, rounds: int) -> None:
    versions.session.print_plan(versions.study({_TRAINING: versions.original.current}, split.training))
    most = versions.runs * (rounds * len(split.training) + 2 * len(split.held_out))
    say(f"Held out: {', '.join(shorten(name, 60) for name in split.held_out)}")
    say(
        f"That scores the {versions.original.part} as it is. Up to {count(rounds, 'rewrite')} and the "
        f"held-out cases then take at most {most + rounds} more agent calls, and their judge calls."
    )
