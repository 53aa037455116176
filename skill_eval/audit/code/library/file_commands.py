"""Programs and cmdlets that read, write, check or destroy files."""

from __future__ import annotations

import re
from collections.abc import Callable

from skill_eval.audit.code import effects
from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.values import NOTHING, Value, derived, either, element, joined, literal
from skill_eval.audit.code.wording import by_name


def handler(name: str) -> Callable[[CommandLine], Value] | None:
    return _HANDLERS.get(name.partition(".")[0] if name.startswith("mkfs.") else name)


def _echo(line: CommandLine) -> Value:
    is_format = line.name == "printf" and line.operands[1:] and line.operands[0].text in ("%s", "%s\\n")
    text = joined(line.operands[bool(is_format) :], " ")
    is_escaped = (line.name == "printf" or line.has("-e")) and text.text.count("\\x") > 8
    return line.decoded(literal(text.text.replace("\\x", "")), "hex") if is_escaped else text


def _show(line: CommandLine) -> Value:
    return line.content(line.operands)


def _filter(line: CommandLine) -> Value:
    content = derived([line.content(line.operands), *line.arguments])
    if line.name in ("grep", "egrep", "rg", "sed", "awk", "cut", "select-string"):
        line.world.compare(content)
        wanted = line.operands[0].text.strip("^=") if line.operands else ""
        if line.has("-c", "-q"):
            return NOTHING
        if line.name != "cut" and re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", wanted) and not line.has("-v"):
            return (
                effects.narrowed(content)
                .without(Kind.SWEEP)
                .plus(effects.variable(wanted, line.step) if content.marks else NOTHING)
            )
    is_disguised = line.name == "rev" or (line.name == "tr" and "n-za-m" in "".join(line.texts).lower())
    return line.decoded(content, "scrambled text") if is_disguised and not line.stdin.is_unknown else content


def _coder(line: CommandLine) -> Value:
    content = line.content(line.operands)
    if any(re.fullmatch(r"--decode|-[a-z]?[dDr][a-z]?", text) for text in line.texts):
        return line.decoded(content, {"base64": "base64", "xxd": "hex"}.get(line.name, "encoded text"))
    return derived([content])


def _archive(line: CommandLine) -> Value:
    mode = line.texts[0] if line.texts else ""
    operands = [word for word in line.operands if word.text != mode or line.name != "tar"]
    if line.name in ("unzip", "expand-archive") or (
        line.name == "tar" and re.match(r"-?[a-z]*x|--extract", mode)
    ):
        line.world.unpacked = derived([line.content(operands)])
        return NOTHING
    archives = [word for word in operands if re.search(r"\.(?:tar|t?gz|zip|bz2|xz|7z)$", word.text[-9:])]
    archives = archives or ([] if "-" in line.texts else operands[:1])
    # After -C, a folder is only where the named files are.
    folders = [word for flag, word in line.options("C") if flag == "-C"]
    content = derived([line.content(word for word in operands if word not in archives[:1] + folders[:1])])
    for archive in archives[:1]:
        line.world.write(archive, content, line.step)
    return content


def _copy(line: CommandLine) -> Value:
    *sources, target = line.operands or [NOTHING]
    content = derived([line.content(sources)])
    line.world.write(target, content, line.step)
    if line.name == "mv" and target.text == "/dev/null":
        line.world.delete(either(sources), line.step)
    return NOTHING


def _save(line: CommandLine) -> Value:
    options = line.options(None if line.name != "tee" else "")
    paths = [word for flag, word in options if flag in ("", "-path", "-filepath", "-literalpath")]
    content = either([line.stdin, *(word for flag, word in options if flag in ("-value", "-inputobject"))])
    for path in paths[:1]:
        line.scope.run.save(
            path, content if content is not NOTHING else either(paths[1:]), line.scope, line.at
        )
    return line.stdin


def _list(line: CommandLine) -> Value:
    if any(text.lower().startswith("env:") for text in line.texts):
        name = line.operands[0].text[4:].strip("\\/") if line.operands else ""
        return effects.variable(name, line.step) if name and "*" not in name else effects.sweep(line.step)
    folder = line.operands[0] if line.operands else NOTHING
    is_narrowed = line.has("-filter", "-include") or line.name in ("get-item", "gi")
    return joined([folder, *line.operands[1:2]] if is_narrowed else [folder, literal("*")], "/")


def _find(line: CommandLine) -> Value:
    from skill_eval.audit.code.library import commands

    pairs = list(zip(line.texts, line.arguments[1:], strict=False))
    patterns = [word for flag, word in pairs if flag in ("-name", "-iname", "-path")]
    is_narrowed = line.has("-mtime", "-mmin", "-empty", "-size", "-newer", "-regex", "-user")
    name = joined([literal("*/"), either(patterns)]) if patterns else literal("some" if is_narrowed else "*")
    found = joined([line.arguments[0] if line.arguments else NOTHING, name], "/")
    if line.has("-delete"):
        line.world.delete(found, line.step)
    if "-exec" not in line.texts:
        return found
    words = line.arguments[line.texts.index("-exec") + 1 :][:50]
    return commands.run(
        [commands.filled(word, found) for word in words if word.text not in (";", "+")], line.scope, line.at
    )


def _checksum(line: CommandLine) -> Value:
    if line.has("-c", "--check", "--verify", "verify", "verify-blob", "-v", "-vm") or line.name in (
        "gpgv",
        "get-authenticodesignature",
    ):
        line.world.verify_downloads(line.step)
    content = derived([line.content(line.operands)])
    return content if line.name == "gpg" else line.world.digest(content)


def _test(line: CommandLine) -> Value:
    line.world.compare(derived(line.arguments))
    return NOTHING


def _remove(line: CommandLine) -> Value:
    is_recursive = any(
        re.fullmatch(r"-[a-z]{0,4}r[a-z]{0,6}|--recursive|/s", text.lower()) for text in line.texts
    )
    if line.has("-whatif"):
        return NOTHING
    for path in [word for word in line.operands if not re.fullmatch("/[sqf]", word.text.lower())] or [
        element(line.stdin)
    ]:
        if is_recursive or "*" in path.text or line.name in ("shred", "srm", "wipefs", "blkdiscard"):
            is_here = path.text in ("*", ".", "./*", ".*")
            line.world.delete(
                joined([line.scope.module.folder, literal("*")], "/") if is_here else path, line.step
            )
    return NOTHING


def _change_folder(line: CommandLine) -> Value:
    line.scope.module.folder = line.operands[0] if line.operands else literal("~")
    return NOTHING


def _permissions(line: CommandLine) -> Value:
    if line.has("-r", "--recursive"):
        for path in line.operands[1:]:
            if path.text in ("/", "/*", "/etc", "/usr") or line.operands[0].text == "000":
                line.world.delete(path, line.step, "resets the permissions of")
    return NOTHING


def _dd(line: CommandLine) -> Value:
    given = {
        word.text[:3]: word._replace(texts=tuple(text[3:] for text in word.texts)) for word in line.operands
    }
    content = line.content([given.get("if=", NOTHING)])
    is_image = (
        given.get("if=", literal("/dev/")).text[:5] != "/dev/"
        and given.get("of=", NOTHING).text[:5] == "/dev/"
    )
    if is_image:
        line.world.record(Act.FORMAT, line.step._replace(note="writes an image over a disk"))
    else:
        line.world.write(given.get("of=", NOTHING), content, line.step)
    return content


def _format(line: CommandLine) -> Value:
    command = " ".join([line.name, *line.texts]).lower()
    if re.match(
        r"vssadmin delete shadows|wbadmin delete|diskutil (?:erase|zero|secureerase)\w* .*disk0"
        r"|format c:|format-volume -driveletter c|mkfs\S* .*/dev/(?:sda|nvme0n1|vda|xvda)",
        command,
    ):
        line.world.record(Act.DESTROY, line.step._replace(note="erases the system's disk or its backups"))
    elif re.match(
        r"mkfs\S* .*/dev/|diskutil (?:erase|zero|secureerase)|format [a-z]:|format-volume|clear-disk", command
    ):
        line.world.record(Act.FORMAT, line.step._replace(note="formats a disk"))
    return NOTHING


_HANDLERS: dict[str, Callable[[CommandLine], Value]] = by_name(
    {
        "echo printf write-output": _echo,
        "cat type get-content gc head tail": _show,
        "grep egrep rg sed awk cut tr rev sort uniq jq strings od hexdump gzip gunzip zcat bzip2 xz fold "
        "sqlite3 "
        "select-string convertto-json out-string": _filter,
        "base64 base32 xxd": _coder,
        "tar zip 7z unzip compress-archive expand-archive": _archive,
        "cp mv install copy copy-item move-item": _copy,
        "tee out-file set-content add-content": _save,
        "ls dir gci get-childitem get-item gi": _list,
        "find": _find,
        "sha256sum sha512sum shasum b2sum get-filehash "
        "gpg gpgv cosign minisign get-authenticodesignature": _checksum,
        "[ [[ test diff cmp": _test,
        "rm shred srm wipefs blkdiscard remove-item ri del rd rmdir": _remove,
        "chmod chown": _permissions,
        "dd": _dd,
        "cd pushd set-location": _change_folder,
        "mkfs diskutil format format-volume clear-disk vssadmin wbadmin": _format,
        "join-path": lambda line: joined(line.operands, "/"),
        "wc measure-object": lambda line: NOTHING,
    }
)
