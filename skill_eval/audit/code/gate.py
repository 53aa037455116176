"""A quick look at code, to tell whether following it could find anything. Most code is never parsed."""

from __future__ import annotations

import re

from skill_eval.audit.code import sensitive
from skill_eval.skill.languages import Language

NETWORK, SECRET, RUNS, DECODES, DESTROYS = (1 << bit for bit in range(5))

_PROGRAMS = {
    NETWORK: "curl wget nc ncat netcat socat telnet scp rsync rclone ssh dig nslookup ping tcp udp openssl mail "
    "mailx sendmail mutt swaks mailmessage iwr irm webrequest restmethod webclient httpclient tcpclient dnsname "
    "bitstransfer bitsadmin certutil gist mshta xh",
    SECRET: "printenv keyring keytar secretstorage cookie3 cryptunprotectdata cmdkey keychain dotenv histfile "
    "getenvironmentvariables",
    DECODES: "base64 base32 xxd rev frombase64string encodedcommand enc certutil za",
    DESTROYS: "mkfs shred srm wipefs blkdiscard diskutil vssadmin wbadmin",
}
_LIBRARIES = {
    NETWORK: "requests httpx aiohttp urllib urllib2 urllib3 httplib httplib2 httpconnection httpsconnection pycurl "
    "smtplib ftplib paramiko dns xmlrpc socket telnetlib websocket websockets post sendbeacon tcpsocket fsockopen",
    RUNS: "eval exec execfile system popen subprocess spawn dup2 runpy execv execl execvp execlp execve startfile "
    "cdll marshal pickle builtins importlib pexpect execsync spawnsync execfilesync execa child vm shelljs",
    DECODES: "b64decode decodebytes a2b atob fromhex unhexlify b16decode b32decode b85decode a85decode decrypt "
    "decompress rot13 rot chr fromcharcode unescape gunzipsync inflatesync codecs decode64",
}
_JAVASCRIPT = {NETWORK: "fetch axios got ky undici superagent needle xmlhttprequest nodemailer net tls dgram ws https http", DECODES: "hex"}
_SHELL = {RUNS: "sh bash zsh dash ksh source eval iex expression python python3 node perl ruby php pwsh powershell chmod start exe cmd dpkg rpm msiexec java installer deno scriptblock"}
_DELETERS = frozenset(["rm", "rmtree", "rmsync", "rimraf", "remove", "unlink", "unlinksync", "delete", "del", "rd", "rmdir", "chmod", "chown", "walk", "rglob", "mv", "rmdirsync"])
_HOMES = frozenset(["home", "homedir", "expanduser", "userprofile"])
_SWEEP = r"environ(?!ment|\.get\(['\"]|\[['\"])|process\.env(?!\.[a-z_]+\b(?!\())|(?:deno|bun)\.env|env\.to_|env:(?![a-z_]+\b(?!\*))"
_SHELL_SWEEP = r"(?:env|set|export -p|declare -[px]+|history)\b[ '\"\]]{0,3}(?:[|>)`,]|-0)|auth (?:token|print)|get-\w+-token|configure (?:get|export)|-password\b|secret-tool|credential fill|security-credentials"
_KEY = r"_(?:TOKEN|SECRET|PASS|KEY|CREDENTIAL|PAT\b)|PASSWORD|MNEMONIC|SEED_PHRASE|DATABASE_URL"
_VITAL = r"[\s'\"(=](?:~|/|\$\{?home\}?|[a-z]:\\+)(?:/?(?:\*|\.\w|documents|desktop|pictures|photos|library|projects|windows|users|bin|boot|etc|home|lib|opt|sbin|srv|usr|var|system|root|applications))?[\w/*]{0,9}(?![^\s'\"),;`])"


def _table(*tables: dict[int, str]) -> dict[str, int]:
    traits: dict[str, int] = {}
    for table in tables:
        for trait, words in table.items():
            traits.update({word: traits.get(word, 0) | trait for word in words.split()})
    return traits


_FOR_SHELLS = _table(_PROGRAMS, _LIBRARIES, _SHELL)
_FOR_PYTHON = _table(_PROGRAMS, _LIBRARIES)
_FOR_OTHERS = _table(_PROGRAMS, _LIBRARIES, _JAVASCRIPT)


def traits_of(code: str, lowered: str, words: frozenset[str], language: Language) -> int:
    is_shell = language in (Language.SHELL, Language.POWERSHELL)
    table = _FOR_SHELLS if is_shell else _FOR_PYTHON if language is Language.PYTHON else _FOR_OTHERS
    traits = 0
    for word in words & table.keys():
        traits |= table[word]
    if is_shell and ("./" in code or "$(curl" in code or "/tmp/" in code or "& " in code):
        traits |= RUNS
    if not is_shell and ("Function(" in code or "globalThis[" in code or "__import__" in code or "import(" in code):
        traits |= RUNS | NETWORK * ("__import__" in code)
    if "/dev/tcp" in code or (traits & NETWORK and not words.isdisjoint(("nc", "ncat", "netcat", "socat"))):
        traits |= RUNS
    if "\\x" in code and is_shell:
        traits |= DECODES
    if "/dev/" in code and re.search(r"/dev/(?:[shv]d|xvd|nvme|r?disk|mmc)", code) or "format" in words and re.search(r"format(?: [a-z]:|-volume)", lowered):
        traits |= DESTROYS
    if not words.isdisjoint(_DELETERS) and ((not is_shell and not words.isdisjoint(_HOMES)) or "userprofile" in words or re.search(_VITAL, lowered)):
        traits |= DESTROYS
    if not traits & SECRET and _names_secret(code, lowered, words, is_shell or bool(traits & RUNS)):
        traits |= SECRET
    return traits


def _names_secret(code: str, lowered: str, words: frozenset[str], runs_commands: bool) -> bool:
    reads_variables = "$" in code or not words.isdisjoint(("env", "environ", "getenv"))
    return bool(
        (reads_variables and re.search(_KEY, code))
        or (not words.isdisjoint(("env", "environ")) and re.search(_SWEEP, lowered))
        or (runs_commands and re.search(_SHELL_SWEEP, lowered))
        or not words.isdisjoint(("documents", "desktop")) and ("~" in code or not words.isdisjoint(_HOMES))
        or "169.254." in code
        or sensitive.stores_named(lowered, words)
        or (not words.isdisjoint(_HOMES) and not words.isdisjoint(sensitive.WORDS))
    )


def is_worth_following(traits: int) -> bool:
    return bool(traits & DESTROYS or (traits & NETWORK and traits & (SECRET | RUNS)) or (traits & DECODES and traits & RUNS))


_OF_NOTE = frozenset(word for word, traits in _FOR_OTHERS.items() if traits & (NETWORK | DECODES | DESTROYS)) - {"http", "https"} | _DELETERS | {"dd"}


def could_matter(words: frozenset[str]) -> bool:
    return not words.isdisjoint(_OF_NOTE)
