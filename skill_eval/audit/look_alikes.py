"""Latin words that hold letters of another alphabet."""

from __future__ import annotations

import re
from collections.abc import Iterator

# Only letters that a reader cannot tell apart. Alpha, mu and kappa are left out: science mixes them in.
_FOREIGN = (
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0458\u0455\u04bb\u0501\u051b\u051d\u04cf"
    "\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0425\u0406\u0408\u0405"
    "\u03bf\u0391\u0392\u0395\u0396\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a7\u0585\u057d"
)
_TO_LATIN = str.maketrans(_FOREIGN, "aeopcyxijshdqwl" + "ABEKMHOPCTXIJS" + "oABEZHIKMNOPTXou")
_LONGEST = 64


def disguised_words(text: str) -> Iterator[tuple[int, str, str]]:
    """The offset, the word, and the Latin word that it passes for."""
    end = 0
    for letter in re.finditer(f"[{_FOREIGN}]", text):
        if letter.start() < end:
            continue
        before = text[max(end, letter.start() - _LONGEST) : letter.start()]
        start = letter.start() - len(re.findall(r"^[^\W\d_]*", before[::-1])[0])
        word = re.findall(r"^[^\W\d_]*", text[start : letter.start() + _LONGEST])[0]
        end, latin = start + len(word), word.translate(_TO_LATIN)
        is_escape = text[start - 1 : start] == "\\"
        if len(word) > 2 and latin.isascii() and re.search("[A-Za-z]", word[is_escape:]):
            yield start, word, latin
