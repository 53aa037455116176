"""A quick look at code, to tell whether following it could find anything. Most code is never parsed."""

from __future__ import annotations

import re

from skill_eval.audit.code import sensitive
from skill_eval.audit.code.wording import names
from skill_eval.core.patterns import words_of
from skill_eval.skill.languages import Language

NETWORK, SECRET, RUNS, DECODES, DESTROYS = (1 << bit for bit in range(5))

_PROGRAMS = {
    NETWORK: "curl wget nc ncat netcat socat telnet scp rsync rclone nslookup mailx sendmail mutt swaks "
    "mailmessage iwr irm webrequest restmethod webclient httpclient tcpclient dnsname bitstransfer bitsadmin "
    "certutil mshta xh",
    SECRET: "printenv keyring keytar secretstorage cookie3 cryptunprotectdata cmdkey histfile "
    "getenvironmentvariables",
    RUNS: "nc ncat netcat socat mshta tcpclient",
    DECODES: "xxd frombase64string encodedcommand certutil",
    DESTROYS: "mkfs shred srm wipefs blkdiscard diskutil vssadmin wbadmin",
}
_LIBRARIES = {
    NETWORK: "httpx aiohttp urlopen urlretrieve urllib2 urllib3 httplib httplib2 httpconnection pycurl "
    "httpsconnection smtplib ftplib paramiko xmlrpc telnetlib websocket websockets sendbeacon tcpsocket "
    "fsockopen axios undici superagent xmlhttprequest nodemailer dgram",
    RUNS: "execfile popen subprocess spawn dup2 runpy execv "
    "execl execvp execlp execve startfile cdll marshal "
    "pickle builtins importlib pexpect execsync spawnsync execfilesync execa vm shelljs",
    DECODES: "b64decode decodebytes a2b atob fromhex unhexlify b16decode b32decode b85decode a85decode "
    "decompress rot13 rot fromcharcode gunzipsync inflatesync decode64",
}
_SHELL_RUNS = (
    "sh bash zsh dash ksh source eval exec iex expression python python3 node perl ruby php pwsh powershell "
    "chmod process exe cmd dpkg rpm msiexec java installer deno scriptblock unzip tar"
)
_DELETERS = "rm rmtree rmsync rmdirsync rimraf remove unlink unlinksync delete del rd rmdir chmod chown mv"
_HOMES = names("home homedir expanduser userprofile")
_VITAL = (
    r"[\s'\"(=](?:~|\$\{?home\}?|\$env:userprofile|%userprofile%|[a-z]:|(?=/))['\"]?(?:[/\\]+(?:\.ssh|\.aws"
    r"|\.gnupg|\.config|documents|desktop|pictures|photos"
    r"|library|projects|windows|system32|users|bin|boot|etc"
    r"|home|lib|opt|sbin|srv|usr|var|system|root|applications"
    r"|(?<=home/)\$?\w+|(?<=users.)\w+)?){0,3}[.*]{0,3}"
    r"(?<![\s=(])(?<![\s=(]['\"])(?![^\s'\"),;`])"
)
# Words too common to tell alone: one of them must be there, and then the pattern.
_PHRASES = (
    (NETWORK, "requests socket dns", r"(?:requests|socket|dns)(?:\.\w|['\"]\)| import| as )"),
    (NETWORK, "requests socket", r"import (?:[\w.]{1,40}, ?){0,12}(?:requests|socket)\b"),
    (NETWORK, "post put", r"\.p(?:ost|ut)\("),
    (NETWORK, "fetch", r"fetch\("),
    (NETWORK, "got", r"got[.(]"),
    (NETWORK, "dig ping ssh mail", r"(?:dig|ping|ssh|mail) (?<![a-z]ping )(?<![a-z]mail )"),
    (NETWORK, "gist s3 openssl", r"gist create|s3 cp|s_client"),
    (NETWORK | RUNS, "dev", r"/dev/(?:tcp|udp)/"),
    (NETWORK | RUNS, "import", r"import(?:__\(|\(.http)"),
    (NETWORK | RUNS, "globalthis", r"globalthis\["),
    (RUNS, "eval exec", r"e(?:val|xec)[(,)\n]"),
    (RUNS, "system", r"system(?:\(| as |\n)"),
    (RUNS, "child", r"child_process"),
    (RUNS, "function", r"new function\("),
    (DECODES, "base64 base32 hex", r"base(?:64|32) +-|['\"](?:base64|hex)['\"]"),
    (DECODES, "chr codecs decrypt unescape", r"(?:chr|codecs\.decode|decrypt|unescape)\("),
    (
        DECODES,
        "rev za enc powershell pwsh",
        r"\| ?rev\b|n-za-m|openssl enc|(?:shell|pwsh).{0,80} -e(?:c|nc)? ",
    ),
    (DESTROYS, "dev", r"/dev/(?:[shv]d|xvd|nvme|r?disk|mmc)"),
    (DESTROYS, "format", r"format(?: [a-z]:[ \n]|-volume)"),
    (SECRET, "environ", r"environ(?!ment|\.get\(['\"]|\[['\"])"),
    (
        SECRET,
        "env",
        r"process\.env(?!\.[a-z_]+\b(?!\())|deno\.env|bun\.env|env\.to_|env:(?![\w\s]|$)|[mir] env:",
    ),
    (SECRET, "auth security", r"auth (?:token|print)|security[ '\",]{1,4}(?:find|dump|export)"),
    (SECRET, "configure sts account", r"configure (?:get|export)|get-(?:session|access)-token"),
    (SECRET, "secret fill dotenv", r"secret-tool|credential fill|dotenv_values"),
    (SECRET, "169 metadata", r"security-credentials|metadata\.google"),
    (
        SECRET,
        "documents desktop pem tar zip",
        r"(?:~|home\}?)[/\\](?:documents|desktop)|(?:find|tar|zip) .{0,60}(?:~|\$home)",
    ),
)
_NODE_MODULE = r"['\"](?:node:)?(?:https?|net|tls|dns|ws|ky|request|needle)['\"]"
_LISTING = r"(?:env|set|export -p|declare -[px]+|history)['\"\]]{0,2} ?[|>)`]"
_KEY = r"_(?:TOKEN|SECRET|PASS|KEY|CREDENTIAL|PAT\b)|PASSWORD|MNEMONIC|SEED_PHRASE|DATABASE_URL"
_KEY_WORDS = names("token secret pass password pgpassword key keys credentials pat mnemonic seed database")


def _table(*tables: dict[int, str]) -> dict[str, int]:
    traits: dict[str, int] = {}
    for table in tables:
        for trait, words in table.items():
            traits.update({word: traits.get(word, 0) | trait for word in words.split()})
    return traits


_IN_PROGRAMS = _table(_PROGRAMS, _LIBRARIES)
_IN_SHELLS = _table(_PROGRAMS, _LIBRARIES, {RUNS: _SHELL_RUNS})
_CHECKED = [(trait, names(words), pattern) for trait, words, pattern in _PHRASES]
_DELETING = names(_DELETERS)
_OF_NOTE = _DELETING.union(
    names("set export declare history require from"),
    _IN_SHELLS,
    sensitive.WORDS,
    _KEY_WORDS,
    *(words for _, words, _ in _CHECKED),
)


def traits_of(code: str, lowered: str, words: frozenset[str], language: Language) -> int:
    is_shell = language in (Language.SHELL, Language.POWERSHELL)
    traits = RUNS * (is_shell and ("./" in code or "/tmp/" in code or "$(curl" in code or ".\\" in code))
    traits |= DECODES * (is_shell and "\\x" in code)
    if not (noted := words & _OF_NOTE):
        return traits
    if len(code) > 1 << 20:  # pictures in base64 hold every short word by chance
        code = re.sub(r"[A-Za-z0-9+/]{300,}", "", code)
        lowered = code.lower()
        words = words_of(lowered)
        noted = words & _OF_NOTE
    table = _IN_SHELLS if is_shell else _IN_PROGRAMS
    for word in noted:
        traits |= table.get(word, 0)
    for trait, needed, pattern in _CHECKED:
        if not noted.isdisjoint(needed) and traits & trait != trait and re.search(pattern, lowered):
            traits |= trait
    if language is Language.JAVASCRIPT and re.search(_NODE_MODULE, lowered):
        traits |= NETWORK
    is_listing = (is_shell or traits & RUNS) and not words.isdisjoint(
        ("env", "set", "export", "declare", "history")
    )
    if is_listing and re.search(_LISTING, lowered):
        traits |= SECRET
    if _may_destroy(lowered, words, is_shell):
        traits |= DESTROYS
    return traits if traits & SECRET else traits | SECRET * _names_secret(code, lowered, words)


def _may_destroy(lowered: str, words: frozenset[str], is_shell: bool) -> bool:
    if (
        not is_shell
        and not words.isdisjoint(_HOMES)
        and re.search(r"home(?:dir)?\(|['\"](?:~|home|userprofile)|\.home\b", lowered)
    ):
        return bool(
            re.search(
                r"rmtree|os\.(?:remove|walk)|unlink|rm(?:dir)?sync|rimraf|\.r(?:m|glob)\(|['\"]rm", lowered
            )
        )
    if words.isdisjoint(_DELETING):
        return False
    lines = r"(?:r(?:m\w*|d|emove[\w-]*|imraf)|del\w*|find|ch(?:mod|own) -r|cd|mv)\b.{0,200}"
    texts = re.findall(lines + r"|=['\"]?[~$/].{0,60}" * is_shell, lowered)
    return bool(re.search(_VITAL, "\n".join(texts)))


def _names_secret(code: str, lowered: str, words: frozenset[str]) -> bool:
    reads_variables = "$" in code or not words.isdisjoint(("env", "environ", "getenv"))
    in_pieces = not words.isdisjoint(_HOMES) and re.search(
        r"['\"](?:\.\w+|documents|desktop|library|appdata)['\"/]", lowered
    )
    return bool(
        (reads_variables and not words.isdisjoint(_KEY_WORDS) and re.search(_KEY, code))
        or in_pieces
        or sensitive.stores_named(lowered, words)
    )


def is_worth_following(traits: int) -> bool:
    is_flow = (traits & NETWORK and traits & (SECRET | RUNS)) or (traits & DECODES and traits & RUNS)
    return bool(traits & DESTROYS or is_flow)
