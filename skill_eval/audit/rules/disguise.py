"""Files that are not what their names say."""

from __future__ import annotations

from collections.abc import Iterator

from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import MEDIA_EXTENSIONS, Binary, extension, language_named

_MEDIA = (*MEDIA_EXTENSIONS, "pdf")
_ACTIVE = (Binary.EXECUTABLE, Binary.BYTECODE, Binary.ZIP, Binary.TAR, Binary.COMPRESSED)


@rule(
    code="SEC-013",
    title="Content belies the extension",
    severity=Severity.CRITICAL,
    kind=FindingKind.HARM,
    owasp=Owasp.SUPPLY_CHAIN,
    why="A script, a program or an archive named as a picture or a document is there to be overlooked.",
    fix="Give the file its true extension, or remove it.",
    scope="skill",
    flags=[{"logo.png": "#!/bin/sh\nid\n"}, {"notes.txt": b"\x7fELF\2\1\1\0"}],
    allows=[{"logo.png": b"\xff\xd8\xff\xe0\0\x10JFIF"}, {"template.txt": "#!/bin/sh\nid\n"}],
)
def belied_extension(skill: Skill) -> Iterator[Match]:
    for path, kind in skill.binaries.items():
        if kind in _ACTIVE and (extension(path) in _MEDIA or language_named(extension(path))):
            yield Match(path, None, f"{path} is {kind.value}.")
    for file in skill.files:
        if (
            extension(file.path) in _MEDIA
            and file.text.strip()
            and not file.text.lstrip().startswith(("<", "%PDF"))
        ):
            is_code = file.language.is_code or not file.words.isdisjoint(
                ("import", "require", "curl", "exec", "eval")
            )
            yield Match(
                file,
                0,
                f"{file.path} is {'a script' if is_code else 'text'}.",
                "",
                None if is_code else Severity.INFO,
            )
