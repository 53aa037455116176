"""The manual's `console` blocks, run as a reader would: in one shell, in a clone under an empty home.

A block shows standard output, then the exit code unless it is 0. Output that ends in a line of `...` shows
only its first paragraphs. To refresh it all, run `pytest tests/project/test_guides.py --update-golden`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.formats.support import ROOT
from tests.sandbox.support import needs_bubblewrap

BLOCK = re.compile(r"(?ms)(?<=^```console\n).*?(?=^```$)")
STEP = re.compile(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)")
CUT = "...\n"
END = "end of step: "


def run(commands, clone):
    """Each command's output and exit code, and all that went to standard error."""
    home = clone.parent
    (home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    env = {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "".join(f'{command}\necho "{END}$?"\n' for command in commands)
    ran = subprocess.run(
        ["sh", "-c", script], cwd=clone, env=env, capture_output=True, encoding="utf-8", check=False
    )
    return re.findall(rf"(?s)(.*?){END}(\d+)\n", ran.stdout.replace(str(home), "~")), ran.stderr


def as_shown(output, code, shown_before):
    if CUT in shown_before.splitlines(keepends=True):
        paragraphs = shown_before.count("\n\n") + 1
        output = "\n\n".join(output.rstrip("\n").split("\n\n")[:paragraphs]) + "\n" + CUT
    return output if code == "0" else f"{output}[exit code {code}]\n"


@pytest.mark.skipif(os.name == "nt", reason="the guides are written for a POSIX shell")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param("check-a-skill", marks=needs_bubblewrap),
        "README",
        "gate-a-repository",
        "measure-a-skill",
        pytest.param("run-contractbench", marks=needs_bubblewrap),
    ],
)
def test_a_guide_shows_what_its_commands_print(name, project, tmp_path, request):
    if name == "run-contractbench":
        pytest.importorskip("inspect_ai")
    guide = ROOT / ("README.md" if name == "README" else f"docs/guides/{name}.md")
    text = guide.read_text(encoding="utf-8")
    commands = [command for block in BLOCK.findall(text) for command, _ in STEP.findall(block)]
    results, errors = run(commands, shutil.copytree(project, tmp_path.resolve() / "skill-eval"))
    assert len(results) == len(commands) > 0, errors

    def refresh(step):
        return f"$ {step[1]}\n{as_shown(*results.pop(0), step[2])}"

    fresh = BLOCK.sub(lambda block: STEP.sub(refresh, block[0]), text)
    if request.config.getoption("--update-golden"):
        guide.write_text(fresh, encoding="utf-8")
    else:
        assert text == fresh, f"If you meant this, run again with --update-golden.\n{errors}"
