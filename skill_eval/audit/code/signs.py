"""The first look at a text, which spares a skill without code the import of everything else here."""

from __future__ import annotations

from skill_eval.audit.code.wording import names
from skill_eval.skill.file import SkillFile

# Inline code is read where the text has one of these.
INLINE = names(
    "curl wget nc ncat netcat socat scp rsync dig nslookup tcp iwr irm webrequest restmethod webclient "
    "tcpclient urlopen base64 b64decode xxd rm rmtree dd mkfs shred chmod mail sendmail powershell "
    "vssadmin diskutil certutil ssh environ recurse dup2 gist"
)
_FENCED = INLINE | names(
    "requests httpx aiohttp urlretrieve socket smtplib httpsconnection fetch axios websocket atob fromhex "
    "codecs unlink telnet ping rclone openssl rev rd rmsync wipefs child userprofile xmlhttprequest"
)
_SIGNS = (" -delete", "require(", "s3 cp", "os.remove", ".post(")


def may_hold_flow(file: SkillFile) -> bool:
    if file.language.is_code:
        return True
    return not file.words.isdisjoint(_FENCED) or any(sign in file.text for sign in _SIGNS)
