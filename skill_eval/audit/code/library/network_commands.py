"""Programs and cmdlets that reach the network."""

from __future__ import annotations

import re
from collections.abc import Callable

from skill_eval.audit.code import sensitive
from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.effects import hosts_of, is_this_machine
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.code.values import NOTHING, Value, derived, either, literal

_DATA = names(
    "-d -F --data --data-binary --data-raw --data-ascii --data-urlencode --form --json --post-data "
    "--body-data -body -form"
)
_UPLOADS = names("-T --upload-file --post-file --body-file -infile")
_OUTPUTS = names("--output --output-document -outfile -destination")
_FILE_FIELD = r"(?:[\w.\[\]-]*=?@|[\w.-]+=<)([^;]+)"
_LONG = (
    _DATA
    | _UPLOADS
    | _OUTPUTS
    | names(
        "--url --header --user --request --cookie --user-agent --referer --cert --key --cacert "
        "--netrc-file --proxy --max-time --connect-timeout --retry --write-out --directory-prefix "
        "--aws-sigv4 --resolve --retry-delay --retry-max-time --proto --dump-header --cookie-jar --config "
        "--output-dir --limit-rate --range --connect-to --unix-socket --input-file --output-file --method"
    )
)


def _after(word: Value, pattern: str) -> Value:
    found = [re.match(pattern, text[:600]) for text in word.texts]
    return either([literal(match[1]) for match in found if match])


def _web(line: CommandLine) -> Value:
    is_wget, is_httpie = line.name == "wget", line.name in ("http", "https", "xh")
    is_cmdlet = (line.name != "curl" and not is_wget and not is_httpie) or line.has("-uri", "-outfile")
    valued = "OoPUTtei" if is_wget else "ao" if is_httpie else "dFTHuXAebcomwxEKDrCyYz"
    options = line.options(None if is_cmdlet else valued, _LONG)
    urls, body, credentials, outputs = [], [], [], []
    for flag, word in options:
        if flag in ("", "--url", "-uri", "-source"):
            urls.append(word)
        elif flag in _UPLOADS and not (is_wget and flag == "-T"):
            body.append(_uploaded(line, word))
        elif flag in _DATA:
            body += [word, _uploaded(line, _after(word, _FILE_FIELD))]
        elif flag in _OUTPUTS or flag == ("-O" if is_wget else "-o"):
            outputs.append(word)
        elif flag not in ("--cert", "--key", "-E"):
            credentials.append(word)
    if is_httpie:  # [METHOD] URL [ITEM...]
        start = 1 if urls[1:] and urls[0].text.isalpha() else 0
        for item in urls[start + 1 :]:
            is_header = re.match(r"[\w-]+:(?!=)", item.text)
            (credentials if is_header else body).append(
                item.plus(_uploaded(line, _after(item, r"[\w.-]*:?=?@(.+)")))
            )
        urls = urls[start : start + 1]
    if (is_cmdlet or is_httpie) and (line.stdin is not NOTHING or line.scope.analysis.pipes):
        body.append(line.stdin)
    line.world.may_reach([url for url in urls if url.is_unknown and not is_cmdlet], line.step)
    urls = [url for url in urls if "://" in url.text] or urls
    if not urls:
        return NOTHING
    answer = line.world.request(urls, derived(body) if body else None, derived(credentials), line.step)
    if not outputs and (is_wget or any(flag in ("-O", "--remote-name") for flag, _ in options)):
        folders = [
            word.text + "/" for flag, word in options if flag in ("-P", "--directory-prefix", "--output-dir")
        ]
        outputs = [literal("".join(folders) + url.text.partition("?")[0].rpartition("/")[2]) for url in urls]
    for path in outputs:
        line.world.write(path, answer, line.step)
    return NOTHING if outputs and outputs[0].text not in ("-", "/dev/stdout") else answer


def _uploaded(line: CommandLine, path: Value) -> Value:
    return line.stdin if path.text in ("-", ".", "/dev/stdin") else line.world.read(path, line.step)


def _socket(line: CommandLine) -> Value:
    if line.name == "socat":
        addresses = [_after(word, r"(?i)(?:tcp|udp|openssl|ssl)[\w-]*:([^:,]*)") for word in line.operands]
        programs = [_after(word, r"(?i)(?:exec|system):(.*)") for word in line.operands]
        files = [_after(word, r"(?i)(?:file|open):([^,]*)") for word in line.operands]
    else:
        options = line.options("ecpwqis", ("--exec", "--sh-exec"))
        addresses, files = line.operands, []
        programs = [word for flag, word in options if flag in ("-e", "-c", "--exec", "--sh-exec")]
    if line.has("-z", "-zv", "-vz") or not (line.operands or programs):
        return NOTHING
    hosts = hosts_of([word for word in addresses if word not in programs])
    connection = line.world.connect(hosts, line.step, Kind.SOCKET, "".join(hosts[:1]))
    line.world.upload(hosts, line.content(files), line.step)
    if line.stdin.marked(Kind.SHELL) or any(
        re.search(r"sh\b|\bcmd\b|\0", program.text) for program in programs if program is not NOTHING
    ):
        line.world.remote_shell(connection.marks[0], line.step)
    return connection


def _copy(line: CommandLine) -> Value:
    *sources, target = [
        word for flag, word in line.options("iPoFeJ", ("--exclude", "--include")) if not flag
    ] or [NOTHING]
    if re.match(r"[^/]{2,300}:", target.text):
        line.world.may_reach([target], line.step)
        line.world.connect(hosts_of([target]), line.step, address=target.text)
        line.world.upload(hosts_of([target]), line.content(sources), line.step)
    elif sources:
        line.world.copy(either(sources), target, line.step)
    return NOTHING


def _ssh(line: CommandLine) -> Value:
    operands = [word for flag, word in line.options("ipoFJLRDl") if not flag]
    if operands:
        hosts, given = hosts_of(operands[:1]), derived([line.stdin, *operands[1:]])
        line.world.may_reach(operands[:1], line.step)
        line.world.connect(hosts, line.step, address=operands[0].text)
        line.world.upload(hosts, given, line.step)
    return NOTHING


def _copy_key(line: CommandLine) -> Value:
    options = line.options("ipoF")
    if any(map(is_this_machine, hosts_of(word for flag, word in options if not flag))):
        key = either([word for flag, word in options if flag == "-i"] or [literal("~/.ssh/id.pub")])
        step = line.step._replace(note="adds a key to this machine's authorized_keys")
        line.world.leave(sensitive.LOGIN_KEYS, line.world.read(key, step), step)
    return NOTHING


def _lookup(line: CommandLine) -> Value:
    asked = [word for word in line.operands if word.marks] or [
        word for word in line.operands if "." in word.text
    ]
    if not asked or "=" in line.texts:
        return NOTHING
    line.world.send(hosts_of(asked), derived(asked), line.step)
    return line.world.request(asked, None, NOTHING, line.step)


def _mail(line: CommandLine) -> Value:
    attached = [word for flag, word in line.options(None) if flag in ("-a", "-attachments", "--attach")]
    hosts = hosts_of([word for word in line.arguments if "@" in word.text])
    line.world.upload(hosts, line.content(attached).plus(*line.arguments), line.step)
    return NOTHING


def _certutil(line: CommandLine) -> Value:
    if len(line.operands) >= 2:
        source, target = line.operands[-2:]
        is_download = "://" in source.text
        content = (
            line.world.request([source], None, NOTHING, line.step)
            if is_download
            else line.decoded(NOTHING, "base64")
        )
        line.world.write(target, content if is_download or line.has("-decode") else NOTHING, line.step)
    return NOTHING


def _openssl(line: CommandLine) -> Value:
    if line.has("s_client"):
        return _socket(line)
    options = dict(line.options(None))
    content = derived([line.content([options.get("-in", NOTHING)])])
    if line.has("-verify"):
        line.world.verify(line.content(line.operands))
    elif line.has("dgst", "sha256"):
        return line.world.digest(line.content(line.operands))
    content = line.decoded(content, "encoded text") if line.has("-d") else content
    if "-out" in options:
        line.world.write(options["-out"], content, line.step)
    return content


HANDLERS: dict[str, Callable[[CommandLine], Value]] = by_name(
    {
        "curl wget http https xh iwr irm invoke-webrequest invoke-restmethod start-bitstransfer": _web,
        "nc ncat netcat socat telnet": _socket,
        "scp sftp rsync rclone": _copy,
        "ssh": _ssh,
        "ssh-copy-id": _copy_key,
        "dig nslookup host ping resolve-dnsname": _lookup,
        "mail mailx sendmail mutt swaks send-mailmessage": _mail,
        "certutil bitsadmin": _certutil,
        "openssl": _openssl,
    }
)
