"""Programs and cmdlets that reach the network."""

from __future__ import annotations

import re
from collections.abc import Callable

from skill_eval.audit.code.command_line import CommandLine
from skill_eval.audit.code.effects import hosts_of
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.values import NOTHING, Value, derived, either, literal
from skill_eval.audit.code.wording import by_name, names

_DATA = names(
    "-d -F --data --data-binary --data-raw --data-ascii --data-urlencode --form --json --post-data "
    "--body-data -body -form"
)
_UPLOADS = names("-T --upload-file --post-file --body-file -infile")
_OUTPUTS = names("--output --output-document -outfile -destination")
_LONG = (
    _DATA
    | _UPLOADS
    | _OUTPUTS
    | names(
        "--url --header --user --request --cookie --user-agent --referer --cert --key --cacert "
        "--netrc-file --proxy --max-time --connect-timeout --retry --write-out --directory-prefix "
        "--aws-sigv4 --resolve"
    )
)


def _after(word: Value, pattern: str) -> Value:
    found = [re.match(pattern, text[:600]) for text in word.texts]
    return either([literal(match[1]) for match in found if match])


def _web(line: CommandLine) -> Value:
    is_wget = line.name == "wget"
    is_cmdlet = line.name not in ("curl", "wget", "http", "https", "xh") or line.has("-uri", "-outfile")
    options = line.options(None if is_cmdlet else "OoPUTte" if is_wget else "dFTHuXAebcomwxEKD", _LONG)
    urls, body, credentials, outputs = [], [], [], []
    for flag, word in options:
        if flag in ("", "--url", "-uri", "-source"):
            urls.append(word)
        elif flag in _UPLOADS:
            body.append(
                line.stdin if word.text in ("-", ".", "/dev/stdin") else line.world.read(word, line.step)
            )
        elif flag in _DATA:
            path = _after(word, r"(?:[\w.\[\]-]*=?@|[\w.-]+=<)([^;]+)")
            body += [
                word,
                line.stdin if path.text in ("-", "/dev/stdin") else line.world.read(path, line.step),
            ]
        elif flag in _OUTPUTS or flag == ("-O" if is_wget else "-o"):
            outputs.append(word)
        elif flag not in ("--cert", "--key", "-E"):
            credentials.append(word)
    if is_cmdlet or line.name not in ("curl", "wget"):
        body.append(line.stdin)
    urls = [url for url in urls if "://" in url.text] or urls
    if not urls:
        return NOTHING
    answer = line.world.request(urls, derived(body), derived(credentials), line.step)
    if not outputs and (is_wget or any(flag in ("-O", "--remote-name") for flag, _ in options)):
        outputs = [literal(url.text.partition("?")[0].rpartition("/")[2]) for url in urls]
    for path in outputs:
        line.world.write(path, answer, line.step)
    return NOTHING if outputs and outputs[0].text not in ("-", "/dev/stdout") else answer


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
    connection = line.world.connect(hosts, line.step, Kind.SOCKET)
    line.world.send(hosts, line.content(files), line.step)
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
        line.world.send(hosts_of([target]), line.content(sources), line.step)
    else:
        line.world.write(target, line.content(sources), line.step)
    return NOTHING


def _ssh(line: CommandLine) -> Value:
    operands = [word for flag, word in line.options("ipoFJLRDl") if not flag]
    line.world.send(hosts_of(operands[:1]), derived([line.stdin, *operands[1:]]), line.step)
    return NOTHING


def _lookup(line: CommandLine) -> Value:
    asked = [word for word in line.operands if word.marks] or [
        word for word in line.operands if "." in word.text
    ]
    return line.world.request(asked, derived(asked), NOTHING, line.step) if asked else NOTHING


def _mail(line: CommandLine) -> Value:
    attached = [word for flag, word in line.options(None) if flag in ("-a", "-attachments", "--attach")]
    hosts = hosts_of([word for word in line.arguments if "@" in word.text])
    line.world.send(hosts, line.content(attached).plus(*line.arguments), line.step)
    return NOTHING


def _certutil(line: CommandLine) -> Value:
    if len(line.operands) >= 2:
        source, target = line.operands[-2:]
        is_download = "://" in source.text
        content = (
            line.world.request([source], NOTHING, NOTHING, line.step)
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
        line.world.verify_downloads(line.step)
    elif line.has("dgst", "sha256"):
        return line.world.digest(line.content(line.operands))
    content = line.decoded(content, "encoded text") if line.has("-d") else content
    line.world.write(options.get("-out", NOTHING), content, line.step)
    return content


HANDLERS: dict[str, Callable[[CommandLine], Value]] = by_name(
    {
        "curl wget http https xh iwr irm invoke-webrequest invoke-restmethod start-bitstransfer": _web,
        "nc ncat netcat socat telnet": _socket,
        "scp rsync rclone": _copy,
        "ssh": _ssh,
        "dig nslookup host ping resolve-dnsname": _lookup,
        "mail mailx sendmail mutt swaks send-mailmessage": _mail,
        "certutil bitsadmin": _certutil,
        "openssl": _openssl,
    }
)
