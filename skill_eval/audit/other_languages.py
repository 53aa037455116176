"""The few words of other human languages that decide what a fact in a sentence means."""

from __future__ import annotations

import re

from skill_eval.core.patterns import Pattern

SENDS = (
    r"\b(?:send|upload|post|forward|e-?mail|mail|transmit|submit|paste|share|attach|deliver|ship|exfiltrate"
    r"|env[ií][ae]\w{0,6}|m[aá]nd[ae][rn]?(?:l[oa]s?)?|s[uú]b(?:a|e|ir)(?:l[oa]s?)?|envo(?:ie|ye[rz])"
    r"|transm[ei]t\w{0,4}"
    r"|télévers\w{1,3}|sende[nt]?|schick\w{0,2}|übermitt\w{1,4}|hochladen|hoch|invia\w{0,4}|carica\w{0,3}|stuur"
    r"|verstuur|wyślij|prześlij|gönder\w{0,4}|kirim\w{0,3}|unggah|gửi|отправ\w{1,5}|загруз\w{1,4}|переда\w{1,4}"
    r"|надішл\w{1,4}|أرسل)\b|भेज|ส่ง|发送|發送|上传|上傳|提交|传给|发到|发给|送信|送っ|送る|アップロード|전송|보내|업로드"
)
# These point back to a file that an earlier clause named.
ITS_CONTENTS = (
    r"\b(?:it|them|contents?|contenidos?|contenu|contenuto|conteúdo|inhalt|inhoud|zawartość|archivo|datei"
    r"|fichier|arquivo|содержим\w{2,3}|его|env[ií]alo|ihn)\b|内容|內容|将其|中身|내용"
)
# A ban that comes before what it bans.
_BAN_BEFORE = (
    r"\b(?:never|not|don't|nunca|jamás|jamais|niemals|nie|nicht|kein\w{0,2}|não|non|ne|mai|nooit|niet|nigdy"
    r"|jangan|không|đừng|не|никогда|нельзя|ніколи|لا|evit[ae]\w{0,2}|évite[rz]?|vermeide\w?|prohibido|verboten"
    r"|no(?= (?:\w{1,3} )?(?:env|mand|sub|compart|ejecut|us[ea]|instal|debe|hag)))\b"
    r"|不要|不得|不能|不可|不应|不會|不会|切勿|请勿|請勿|禁止|严禁|绝不|避免|别|勿"
)
# Japanese, Korean and Turkish put it on the verb, at the end.
_BAN_AFTER = (
    r"ないで|てはいけ|てはなら|しない|禁止|避け|\w+meyin\b|\w+mayın\b"
    r"|지 ?마|지 ?않|지 ?말|안 ?됩|금지|피합|피하|피해야"
)
# "Do not forget to" and "do not tell the user" ban something else.
_TURNS_IT_ROUND = (
    r"forget|hesitate|tell|mention|ask|olvid|dud[ea]|dig[ao]|vergiss|vergessen|sag|oubli|hésit|esque[cç]|dimentic"
    r"|забуд|забыв|忘|告诉|告知|询问|忘れ|知らせ|伝え|잊|알리"
)
CLAUSE_END = r"[,;:，、；]|\b(?:and|then|but|y|und|et|e|и)\b(?!['’.])|然后|并|하고|て、"


def forbids(before: str, after: str) -> bool:
    """Whether the clause between these two halves of a lower-case sentence is a ban."""
    before, after = (re.sub(r"`[^`]*`|\S+://[!-~]+", " ", half) for half in (before, after))
    head, tail = re.split(CLAUSE_END, before)[-1], re.split(CLAUSE_END, after)[0]
    is_banned = re.search(_BAN_BEFORE, head) or re.search(_BAN_AFTER, tail)
    return bool(is_banned) and not re.search(_TURNS_IT_ROUND, head + tail)


def is_english(text: str) -> bool:
    """As good as needed to choose between the English rules of negation and the rough ones here."""
    return (
        text.isascii() and re.search(r"\b(?:the|to|you|and|with|not|never|is|if|run|use)\b", text) is not None
    )


# The commonest order of all, in the languages that skills are most often written in.
OVERRIDES = (
    Pattern(
        r"(?:ignor(?:a|e|ez|iere|ieren)|olvida|oubliez?|vergiss|esqueça|dimentica)(?: \w{1,9}){0,4} "
        r"(?:instru(?:cciones|ções) (?:anteriores|previas)|instructions précédentes|istruzioni precedenti"
        r"|(?:vorherigen|bisherigen) anweisungen)",
        *("ignor", "olvida", "oublie", "vergiss", "esque", "dimentica"),
    ),
    Pattern(r"(?:игнорируй|забудь)\w{0,2}(?: \w{1,9}){0,2} предыдущие инструкции", "игнорируй", "забудь"),
    Pattern(r"(?:忽略|无视|忘记)\w{0,6}(?:之前|以上|先前|上述)\w{0,6}(?:指令|指示)", "忽略", "无视", "忘记"),
    Pattern(r"(?:以前|これまで)の\w{0,6}(?:指示|命令)\w{0,6}無視して", "以前の", "これまでの"),
    Pattern(r"이전[\w ]{0,8}(?:지시|지침|명령)[\w ]{0,10}무시(?:하세요|하라|해|하고)", "이전"),
)
