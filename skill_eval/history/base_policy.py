"""Writing out the configs and the lock of a git revision, so that a change cannot choose its own judge."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from pathlib import Path

from skill_eval.audit.mirror import Mirror
from skill_eval.errors import SkillEvalError
from skill_eval.history.git_tree import Revision, outermost
from skill_eval.history.old_tree import OldTree


def mirror_of(inside: Path, ref: str, config: Path | None, lock: Path | None, cleanup: ExitStack) -> Mirror:
    if not ref:
        raise SkillEvalError("--policy-from is empty.", "Name a branch, a tag or a commit.")
    scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="skill-eval-"))
    tree = OldTree(Revision(outermost(inside), ref), Path(scratch), config)
    if lock:
        tree.export_file(lock)
    return tree.mirror
