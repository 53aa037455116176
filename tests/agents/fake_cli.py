"""A runner whose program is a few lines of Python, read as one of the real agents would be."""

import sys

from skill_eval.agent_runner import get_runner
from skill_eval.agents.cli_runner import Launch


def fake_cli(source, like="claude", grace=0):
    class Fake(type(get_runner(like))):
        def executable(self):
            return sys.executable

        def launch(self, request, scratch):
            return Launch(["-I", "-S", "-u", "-c", source], request.prompt, grace=grace)

    return Fake()
