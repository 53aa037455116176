"""The text of a file that an agent left. A file whose text cannot be told is never taken for empty."""

from __future__ import annotations

import importlib.util
import re
import subprocess
import sys

from skill_eval.core.safe_text import shorten
from skill_eval.grading.office import MOST_CHARACTERS, Unreadable, office_text
from skill_eval.skill.manifest import encoding_of

PDF_SECONDS = 30
_CONTROL = re.compile("[\x01-\x06\x0e-\x19]")
# A PDF can unpack to any size and take any time, so it is read in a process that has limits.
_READ_PDF = f"""
import io, logging, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, ({2 * PDF_SECONDS}, {2 * PDF_SECONDS}))
sys.path[:] = sys.argv[1:]
import pypdf
logging.disable()
reader = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read()))
fields = [value for value in (reader.get_form_text_fields() or {{}}).values() if value]
notes = [note.get_object() for page in reader.pages for note in page.annotations or ()]
fields += [note["/Contents"] for note in notes if "/Contents" in note]
text = "\\n".join([*(page.extract_text() for page in reader.pages), *map(str, fields)])
if len(text) > {MOST_CHARACTERS}:
    sys.exit("its text is too long")
sys.stdout.buffer.write(text.encode(errors="replace"))
"""


def text_of(content: bytes) -> str:
    """Goes by the content, whatever the file is called. Raises `Unreadable`."""
    if content.startswith(b"PK\x03\x04"):
        return office_text(content)
    if is_pdf(content):
        return _pdf_text(content)
    text = content.decode(encoding_of(content), errors="replace")
    if "\0" in text or ("\ufffd" in text and _CONTROL.search(text)):
        raise Unreadable("it is a binary file, and no .docx, .xlsx, .pptx or PDF file")
    return text.replace("\r\n", "\n")


def is_pdf(content: bytes) -> bool:
    """Viewers take one that has stray bytes before its header, such as a byte order mark."""
    is_framed = b"%PDF-" in content[:1024] and content.rstrip().endswith(b"%%EOF")
    return is_framed or content.lstrip().startswith(b"%PDF-")


def reads_pdf() -> bool:
    return importlib.util.find_spec("pypdf") is not None


class NoPdfReader(Unreadable):
    def __init__(self) -> None:
        super().__init__("reading a PDF needs the extra skill-eval[pdf]")


def _pdf_text(content: bytes) -> str:
    if not reads_pdf():
        raise NoPdfReader
    command = [sys.executable, "-I", "-c", _READ_PDF, *filter(None, sys.path)]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=PDF_SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise Unreadable(f"its text could not be read within {PDF_SECONDS} s") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unreadable(f"it cannot be read as a PDF ({shorten(reason, 120)})")
    if not done.stdout.strip():
        raise Unreadable("it is a PDF with no text in it, such as a scan")
    return done.stdout.decode()
