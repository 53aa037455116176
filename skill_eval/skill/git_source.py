"""Fetching one revision of a stranger's repository, running nothing from it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits
from skill_eval.skill.zip_source import check_size

# A repository's .gitattributes could re-encode a file, or run a filter that the user has configured.
_PLAIN_BYTES = "* -text -filter -ident -working-tree-encoding\n"


class Checkout(NamedTuple):
    folder: Path
    label: str
    submodules: list[Path]


def label_of(name: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", name).removesuffix("/SKILL.md").rstrip("/")


def clone(name: str, scratch: Path) -> Checkout:
    """`URL#REF` picks a branch, a tag or a commit, and `URL#REF:FOLDER` or a forge's page a folder."""
    url, _, ref = name.partition("#")
    ref, _, inside = ref.partition(":")
    if page := re.fullmatch(
        r"(https?://[^/]+/[^/]+/.+?)/(?:-/)?(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md)?", url
    ):
        url, ref, inside = page.groups()
    label = label_of(name)
    store = scratch / "store"
    tree = (
        scratch / "tree" / (re.findall(r"\w[\w.-]*", url.rstrip("/").removesuffix(".git")) or ["skill"])[-1]
    )
    tree.mkdir(parents=True)
    git = _Git(store, label)
    git.run("init", "--quiet", "--bare", "--template=")
    (store / "info").mkdir(exist_ok=True)
    (store / "info" / "attributes").write_text(_PLAIN_BYTES, encoding="utf-8")
    git.run("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, ref or "HEAD")
    submodules = [tree / path for path in git.check_tree()]
    git.run(f"--work-tree={tree}", "checkout", "--quiet", "FETCH_HEAD", "--", ".")
    folder = tree / inside
    if not folder.is_dir() or not folder.resolve().is_relative_to(tree.resolve()):
        raise SkillEvalError(f'{label}: the repository has no folder "{inside}".', "Check the URL.")
    return Checkout(folder, label, submodules)


class _Git:
    def __init__(self, store: Path, label: str) -> None:
        if not shutil.which("git"):
            raise SkillEvalError(
                f"{label} is a git URL, and git is not installed.", "Install it, or give a zip."
            )
        self.label = label
        self.command = ["git", f"--git-dir={store}", "-c", f"core.hooksPath={os.devnull}"]
        # Inside a git hook these would point at the user's own repository.
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
        self.environment = {key: value for key, value in os.environ.items() if key not in inherited}
        self.environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}

    def run(self, *arguments: str) -> None:
        try:
            subprocess.run(
                [*self.command, *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=limits.CLONE_SECONDS,
                check=True,
            )
        except subprocess.TimeoutExpired as error:
            problem = f"{self.label} was not fetched within {limits.CLONE_SECONDS} seconds."
            raise SkillEvalError(
                problem, "Clone it yourself, then audit it with --no-config --include-all."
            ) from error
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip().partition("\n")[0]
            hint = "Check the URL and your access to it. A revision goes after #, as in URL#v1.2."
            raise SkillEvalError(f"{self.label} could not be fetched: {said}", hint) from error

    def check_tree(self) -> list[str]:
        """Refuse a tree past the limits before any of it is written; return its submodules."""
        submodules, size = [], 0
        listing = [*self.command, "-c", "core.quotePath=false", "ls-tree", "-rtl", "FETCH_HEAD"]
        with subprocess.Popen(listing, env=self.environment, stdout=subprocess.PIPE) as process:
            for count, line in enumerate(process.stdout or (), 1):
                facts, _, path = os.fsdecode(line).rstrip("\n").partition("\t")
                _, kind, _, length = facts.split()
                size += int(length) if length.isdigit() else 0
                check_size(self.label, count, size)
                if kind == "commit":
                    submodules.append(path.strip('"'))
        return submodules
