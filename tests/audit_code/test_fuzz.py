"""Seeded property tests: no text crashes a reader or the interpreter, and each finding lies in its file."""

import random
import re

import pytest

from skill_eval.audit.code import inventory
from skill_eval.audit.code.follow import follow
from skill_eval.audit.flows import is_inert, match_for
from skill_eval.skill.file import SkillFile
from tests.audit_code.support import read_cases

TEXTS = [(name, text) for _, _, files in read_cases() for name, text in files.items()]
NOISE = [
    *"()[]{}'\"`$\\|&;<>#\n\0\r=,.:@²",
    "$(",
    "${",
    "<<E",
    '"""',
    "/*",
    "=>",
    '@"',
    "-c",
    "while ",
    "def ",
]


def mutate(text, chance):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(pieces) + 1)
        donor = re.findall(r"\w+|\W", chance.choice(TEXTS)[1])
        pieces[at : at + chance.randint(0, 4)] = chance.choice(
            [[], [chance.choice(NOISE)], [chance.choice(donor)]]
        )
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_code_is_read_to_its_end(seed):
    chance = random.Random(seed)
    for _ in range(400):
        name, text = chance.choice(TEXTS)
        name = chance.choice([name] * 6 + ["a.py", "a.sh", "a.js", "a.ps1"])
        file = SkillFile(name, mutate(text, chance))
        is_inert(file, len(file.text) // 2)
        for event in follow([file], [file]).events:
            match = match_for(event, "")
            assert all(0 <= place.offset <= len(file.text) for place in (match, *match.trace)), file.text
        for _, command in inventory.commands_in(file):
            assert all(":" in package for package in inventory.packages_in(command))
