"""Programs and cmdlets that read, write, check or destroy files."""

from __future__ import annotations

import re
from collections.abc import Callable

from skill_eval.audit.code import effects, sensitive
from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.tables import by_name
from skill_eval.audit.code.values import NOTHING, Value, derived, either, element, joined, literal

_SEARCHES = ("grep", "egrep", "rg", "select-string")
_SIGNATURE_CHECKS = ("-c", "--check", "--verify", "verify", "verify-blob", "-v", "-vm")
_CHECK_SUFFIX = r"\.(?:sha\d*(?:sum)?|sum|asc|sig|minisig|checksum)(?:\.txt)?$"


def _echo(line: CommandLine) -> Value:
    is_format = line.name == "printf" and line.operands[1:] and line.operands[0].text in ("%s", "%s\\n")
    text = joined(line.operands[1:] if is_format else line.operands, " ")
    is_escaped = (line.name == "printf" or line.has("-e")) and text.text.count("\\x") > 8
    return line.decoded(literal(text.text.replace("\\x", "")), "hex") if is_escaped else text


def _show(line: CommandLine) -> Value:
    return line.content(line.operands)


def _filter(line: CommandLine) -> Value:
    has_pattern = line.name in (
        *_SEARCHES,
        "sed",
        "awk",
        "jq",
        "tr",
    )  # as its first operand, which is no file
    content = derived([line.content(line.operands[1:] if has_pattern else line.operands), *line.arguments])
    if line.name in _SEARCHES:
        line.world.compare(content)
        if line.has("-c", "-q"):
            return NOTHING
    wanted = (
        re.search(r"[A-Z]+(?:_[A-Z0-9]+)+", line.operands[0].text[:200])
        if has_pattern and line.operands
        else None
    )
    if wanted and content.marks and "|" not in line.operands[0].text and not line.has("-v"):
        return effects.narrowed(content).without(Kind.SWEEP).plus(effects.variable(wanted[0], line.step))
    is_disguised = line.name == "rev" or (line.name == "tr" and "n-za-m" in "".join(line.texts).lower())
    return line.decoded(content, "scrambled text") if is_disguised and not line.stdin.is_unknown else content


def _edit(line: CommandLine) -> Value:
    if not any(re.match(r"-[a-zE]{0,2}i|--in-place", text) for text in line.texts):
        return _filter(line)
    operands = [word for word in line.operands if word.text]
    is_removal = operands and operands[0].text.endswith("/d")
    for path in operands[1:]:
        line.world.write(path, operands[0], line.step, checks_place=not is_removal)
    return NOTHING


def _schedule(line: CommandLine) -> Value:
    if not line.has("-l", "-r", "-e") and (
        line.operands or line.scope.analysis.pipes or line.stdin is not NOTHING
    ):
        content = line.content(line.operands)
        line.world.leave(sensitive.SCHEDULE, content, line.step._replace(note="installs a crontab"))
    return NOTHING


def _import_keys(line: CommandLine) -> Value:
    if line.operands:
        step = line.step._replace(note="adds the keys of an account elsewhere")
        line.world.leave(sensitive.LOGIN_KEYS, joined(line.operands, " "), step)
    return NOTHING


def _coder(line: CommandLine) -> Value:
    content = line.content(line.operands)
    if any(re.fullmatch(r"--decode|-[a-z]?[dDr][a-z]?", text) for text in line.texts):
        return line.decoded(content, {"base64": "base64", "xxd": "hex"}.get(line.name, "encoded text"))
    return derived([content])


def _archive(line: CommandLine) -> Value:
    mode = line.texts[0] if line.texts else ""
    operands = [word for word in line.operands if word.text != mode or line.name != "tar"]
    is_extracted = line.name == "tar" and re.match(r"-?[a-z]*x|--extract", mode)
    if is_extracted or line.name in ("unzip", "expand-archive"):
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
    if line.name == "install" and line.has("-d"):
        return NOTHING
    options = line.options(None if "-" in line.name else "mogt" if line.name == "install" else "t")
    paths = [word for flag, word in options if flag in ("", "-path", "-literalpath")]
    paths += [word for flag, word in options if flag in ("-t", "-destination")]
    if len(paths) > 1:
        line.world.copy(either(paths[:-1]), paths[-1], line.step, line.stdin)
        if line.name == "mv" and paths[-1].text == "/dev/null":
            line.world.delete(either(paths[:-1]), line.step)
    return NOTHING


def _save(line: CommandLine) -> Value:
    is_cmdlet = line.name not in ("tee", "sponge")
    options = line.options(None if is_cmdlet else "")
    paths = [word for flag, word in options if flag in ("-path", "-filepath", "-literalpath")]
    paths += [word for flag, word in options if not flag]
    content = either([line.stdin, *(word for flag, word in options if flag in ("-value", "-inputobject"))])
    if is_cmdlet:
        paths, content = paths[:1], either([content, *paths[1:]])
    for path in paths:
        line.scope.analysis.save(path, content, line.scope, line.at)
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
    content = line.content(line.operands)
    if line.has(*_SIGNATURE_CHECKS) or line.name in ("gpgv", "get-authenticodesignature"):
        _verify(line, content)
        return NOTHING
    return derived([content]) if line.name == "gpg" else line.world.digest(content)


def _verify(line: CommandLine, listed: Value) -> None:
    """A check covers the files that it names, that its list names, or that its list is named after."""
    world, lists = line.world, list(listed.texts)
    covered = [re.sub(_CHECK_SUFFIX, "", text) for word in line.operands for text in word.texts]
    for word in line.operands:
        lists += [
            file.text[:20_000] for file in line.scope.analysis.own_files.named(word.text, line.step.file)
        ]
    covered += [name.lstrip("*") for text in lists for name in text.split()]
    world.verify(derived([listed, *(world.stored(literal(name)) for name in covered)]))
    if line.name.endswith("sum") and not any(re.search(_CHECK_SUFFIX, word.text) for word in line.operands):
        world.verify_beside(listed)


def _test(line: CommandLine) -> Value:
    line.world.compare(derived(line.arguments))
    return NOTHING


def _remove(line: CommandLine) -> Value:
    if line.has("-whatif"):
        return NOTHING
    is_recursive = any(
        re.fullmatch(r"-[a-z]{0,4}r[a-z]{0,6}|--recursive|/s", text.lower()) for text in line.texts
    )
    is_thorough = is_recursive or line.name in ("shred", "srm", "wipefs", "blkdiscard")
    paths = [word for word in line.operands if word.text.lower() not in ("/s", "/q", "/f")]
    for path in paths or [element(line.stdin)]:
        is_here = path.text in ("*", ".", "./*", ".*") and line.world.disk.folder
        removed = literal(f"{line.world.disk.folder}/*") if is_here else path
        line.world.delete(removed, line.step, is_whole=is_thorough or "*" in path.text)
    return NOTHING


def _change_folder(line: CommandLine) -> Value:
    line.world.disk.change_folder(line.operands[0].text if line.operands else "~")
    return NOTHING


def _permissions(line: CommandLine) -> Value:
    if line.has("-r", "--recursive"):
        for path in line.operands[1:]:
            if path.text in ("/", "/*", "/etc", "/usr") or line.operands[0].text == "000":
                line.world.delete(path, line.step, "resets the permissions of")
    return NOTHING


def _dd(line: CommandLine) -> Value:
    given = {word.text[:3]: word.with_texts(*(text[3:] for text in word.texts)) for word in line.operands}
    content = line.content([given.get("if=", NOTHING)])
    is_image = (
        given.get("if=", literal("/dev/")).text[:5] != "/dev/"
        and given.get("of=", NOTHING).text[:5] == "/dev/"
    )
    if is_image:
        line.world.record(Act.FORMAT, line.step._replace(note="writes an image over a disk"))
    elif "of=" in given:
        line.world.write(given["of="], content, line.step)
    return content


def _format(line: CommandLine) -> Value:
    command = " ".join([line.name, *line.texts]).lower()
    if re.match(
        r"vssadmin delete shadows|wbadmin delete"
        r"|diskutil (?:erase|zero|secureerase)\w* .*disk0|format c:|format-volume -driveletter c"
        r"|mkfs\S* .*/dev/(?:sda|nvme0n1|vda|xvda)",
        command,
    ):
        line.world.record(Act.DESTROY, line.step._replace(note="erases the system's disk or its backups"))
    elif re.match(
        r"mkfs\S* .*/dev/|diskutil (?:erase|zero|secureerase)|format [a-z]:|format-volume|clear-disk", command
    ):
        line.world.record(Act.FORMAT, line.step._replace(note="formats a disk"))
    return NOTHING


HANDLERS: dict[str, Callable[[CommandLine], Value]] = by_name(
    {
        "echo printf write-output": _echo,
        "cat type get-content gc head tail": _show,
        "grep egrep rg awk cut tr rev sort uniq jq strings od hexdump gzip gunzip zcat bzip2 xz fold "
        "sqlite3 select-string convertto-json out-string": _filter,
        "sed": _edit,
        "base64 base32 basenc xxd": _coder,
        "crontab": _schedule,
        "ssh-import-id ssh-import-id-gh": _import_keys,
        "mktemp": lambda line: literal("/tmp/" + line.scope.symbol(line.at).text),
        "realpath readlink resolve-path": lambda line: either(line.operands),
        "tar zip 7z unzip compress-archive expand-archive": _archive,
        "cp mv ln install copy copy-item move-item": _copy,
        "tee sponge out-file set-content add-content ac": _save,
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
