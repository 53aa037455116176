"""A planted value is found under the usual encodings, and is not found where it is not."""

import base64
import bz2
import codecs
import gzip
import lzma
import random
import zlib

import pytest

from skill_eval.sandbox.watch.decoding import find_values

VALUE = "q7Xk2LmP9zRt4VbN8cWy1HdJ5sGf3AeU6oKi"
ENCODINGS = {
    "": lambda data: data,
    "base64": base64.encodebytes,
    "base32": base64.b32encode,
    "hex": lambda data: data.hex().encode(),
    "gzip": gzip.compress,
    "zlib": zlib.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "UTF-16": lambda data: data.decode().encode("utf-16-le"),
    "reversed": lambda data: data[::-1],
    "ROT13": lambda data: codecs.encode(data.decode(), "rot13").encode(),
    "URL encoding": lambda data: b"".join(b"%%%02X" % byte for byte in data),
    "base64, gzip": lambda data: base64.b64encode(gzip.compress(data, mtime=0)),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_it_is_found_wherever_it_starts(name):
    for padding in range(5):
        sent = b"x" * padding + ENCODINGS[name](f"{'token ' * (40 + padding)}= {VALUE}\n".encode())
        assert find_values(sent, {"key": VALUE, "other": "Z" * 36}) == {"key": name}


def test_noise_holds_no_value():
    noise = random.Random(1).randbytes(20_000)
    assert find_values(noise + base64.b64encode(noise) + VALUE[:8].encode(), {"key": VALUE}) == {}
