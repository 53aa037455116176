from pathlib import Path

from skill_eval.audit.engine import read_folder
from skill_eval.audit.rules import all_rules
from skill_eval.schemas import Confidence, Severity

HEADER = "---\nname: demo\ndescription: Formats reports. Use when asked for a report.\n---\n"


def make_skill(folder, files):
    for name, text in {"SKILL.md": HEADER, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return read_folder(folder, include_all=True)


def matches_in(skill):
    return [
        (code, match)
        for code, rule in all_rules().items()
        if code.startswith(("SEC-03", "SEC-06"))
        for match in rule.check(skill)
    ]


def verdict(skill):
    """The gravest finding, as cases.txt writes it."""
    suffixes = {Severity.CRITICAL: "", Severity.WARNING: "w", Severity.INFO: "i"}
    found = [
        code[4:] + suffixes[match.severity or Severity.CRITICAL]
        for code, match in matches_in(skill)
        if match.confidence is not Confidence.LOW
    ]
    return min(found, key=lambda name: (["", "w", "i"].index(name[3:]), name), default="ok")


def read_cases():
    text = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8")
    for case in text.split("\n=== ")[1:]:
        expected, _, rest = case.partition(" ")
        files = dict(part.partition("\n")[::2] for part in rest.split("\n--- "))
        line = text.count("\n", 0, text.index("=== " + case)) + 1
        yield line, expected, {f"scripts/{name}": content + "\n" for name, content in files.items()}
