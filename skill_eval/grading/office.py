"""The text of Word, Excel and PowerPoint files, which are zipped XML."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from skill_eval.grading.formulas import column_of, moved

MOST_UNPACKED = 32 * 1024 * 1024
MOST_CHARACTERS = 16 * 1024 * 1024
_WIDEST_GAP = 100  # empty rows or columns that are kept between two cells
_BODY = re.compile(r"word/document\d*\.xml")  # Word for the web writes document2.xml
_SIDE_PARTS = re.compile(
    r"\w+/(?:\w+/)?(?:header|footer|footnotes|endnotes|comments?|modernComment|threadedComment"
    r"|chart|data|drawing)[\d_A-F]*\.xml"
)
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BLOCKS = {"p", "pt", "comment", "threadedComment"}
# Tab stops, a shape's second copy, text that was moved away, and the reading aids of Japanese text.
_NOT_TEXT = {"pPr", "Fallback", "moveFrom", "rPh"}
_AROUND_THE_CELLS = re.compile(r"(?:odd|even|first)(?:Header|Footer)|formula[12]?")
_SPELT_OUT = re.compile(r"_x(?!D[89A-F])([0-9A-F]{4})_")  # how Excel stores a control character
_DATE_FORMATS = {"14", "15", "16", "17", "22"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError)


class Unreadable(Exception):
    """Says why, in words that follow "since"."""


def office_text(content: bytes) -> str:
    try:
        package = _Package(content)
        if bodies := sorted(filter(_BODY.fullmatch, package.names)):
            return _joined(_document(package, bodies[0]))
        if "xl/workbook.xml" in package.names:
            return _joined(_workbook(package))
        if "ppt/presentation.xml" in package.names:
            return _joined(_slides(package))
    except _DAMAGE as error:
        raise Unreadable(f"it is damaged ({error})") from error
    raise Unreadable("it is an archive, and no .docx, .xlsx or .pptx file")


class _NoEntities(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise Unreadable("its XML declares a document type, which no Office program writes")


class _Package:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.names = set(self._archive.namelist())
        self._room = MOST_UNPACKED

    def part(self, name: str) -> Element:
        """Its tags are without their namespaces, which differ between the strict and the usual format."""
        entry = self._archive.getinfo(name)
        self._room -= entry.file_size
        if self._room < 0:
            raise Unreadable(f"it unpacks to more than {MOST_UNPACKED >> 20} MiB")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("it is packed in a way that no Office program uses")
        parser = XMLParser(target=_NoEntities())
        with self._archive.open(entry) as file:
            parser.feed(file.read(entry.file_size))
        root: Element = parser.close()
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def optional(self, name: str) -> Element:
        return self.part(name) if name in self.names else Element("")

    def links(self, name: str) -> dict[str, str]:
        """The parts that `name` refers to, by their ids."""
        folder, base = posixpath.split(name)
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in self.optional(f"{folder}/_rels/{base}.rels")
        }

    def side_text(self) -> Iterator[str]:
        for name in sorted(filter(_SIDE_PARTS.fullmatch, self.names)):
            yield from _text(self.part(name))


def _joined(pieces: Iterator[str]) -> str:
    """One string of a workbook can stand in any number of cells, so the result has a bound of its own."""
    text = io.StringIO()
    for piece in pieces:
        text.write(piece)
        if text.tell() > MOST_CHARACTERS:
            raise Unreadable(f"its text is longer than {MOST_CHARACTERS:,} characters")
    return text.getvalue()


def _text(element: Element) -> Iterator[str]:
    if element.tag == "tr":
        yield (
            "\t".join("".join(_text(cell)).strip() for cell in element if not cell.tag.endswith("Pr")) + "\n"
        )
    elif element.tag not in _NOT_TEXT:
        yield (element.text or "") if element.tag in ("t", "v", "text") else _BREAKS.get(element.tag, "")
        for child in element:
            yield from _text(child)
        if element.tag in _BLOCKS:
            yield "\n"


def _link_id(element: Element) -> str:
    return {name.rpartition("}")[2]: value for name, value in element.items() if "}" in name}["id"]


def _document(package: _Package, body: str) -> Iterator[str]:
    yield from _text(package.part(body))
    yield from package.side_text()


def _slides(package: _Package) -> Iterator[str]:
    links = package.links("ppt/presentation.xml")
    for slide in package.part("ppt/presentation.xml").iterfind("sldIdLst/sldId"):
        name = links[_link_id(slide)]
        notes = [target for target in package.links(name).values() if target.startswith("ppt/notesSlides/")]
        for part in (name, *notes):
            yield from _text(package.part(part))
        yield "\n"
    yield from package.side_text()


def _workbook(package: _Package) -> Iterator[str]:
    book, links = package.part("xl/workbook.xml"), package.links("xl/workbook.xml")
    cells = _Cells(package, book)
    for sheet in book.iter("sheet"):
        yield f"{sheet.get('name')}\n"
        number = 0
        content = package.part(links[_link_id(sheet)])
        for row in content.iter("row"):
            previous, number = number, int(row.get("r", number + 1))
            yield "\n" * min(number - previous - 1, _WIDEST_GAP)
            yield from cells.of_row(row, number)
        for element in content.iter():
            if element.text and _AROUND_THE_CELLS.fullmatch(element.tag):
                yield f"{element.text}\n"
    for name in book.iter("definedName"):
        yield f"{name.get('name')} ={name.text}\n"
    yield from package.side_text()


class _Cells:
    def __init__(self, package: _Package, book: Element) -> None:
        self._strings = [_string(item) for item in package.optional("xl/sharedStrings.xml")]
        styles = package.optional("xl/styles.xml")
        dates = _DATE_FORMATS | {
            each.attrib["numFmtId"]
            for each in styles.iter("numFmt")
            if _shows_a_date(each.attrib["formatCode"])
        }
        self._date_styles = {
            str(index)
            for index, style in enumerate(styles.iterfind("cellXfs/xf"))
            if style.get("numFmtId") in dates
        }
        from_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("workbookPr"))
        self._day_zero = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        self._filled: dict[str, tuple[str, int, int]] = {}  # each shared formula, with its row and column

    def of_row(self, row: Element, number: int) -> Iterator[str]:
        column = 0
        for cell in row.iterfind("c"):
            previous, column = column, column_of(cell.get("r", "")) or column + 1
            yield "\t" * min(column - max(previous, 1), _WIDEST_GAP)
            formula = self._formula(cell, number, column)
            yield f"{self._value(cell)} ={formula}".lstrip() if formula else self._value(cell)
        yield "\n"

    def _formula(self, cell: Element, row: int, column: int) -> str:
        element = cell.find("f")
        if element is None or element.get("t") != "shared":
            return cell.findtext("f") or ""
        if element.text:
            self._filled[element.attrib["si"]] = (element.text, row, column)
            return element.text
        formula, first_row, first_column = self._filled[element.attrib["si"]]
        return moved(formula, row - first_row, column - first_column)

    def _value(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v") or ""
        if kind == "inlineStr":
            return "".join(map(_string, cell.iterfind("is")))
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value == "1" else "FALSE"
        if kind != "n":
            return value
        if cell.get("s") in self._date_styles and 1 <= float(value) < 2_900_000:
            moment = self._day_zero + timedelta(seconds=round(float(value) * 86400))
            return str(moment).removesuffix(" 00:00:00")
        return f"{float(value):.15g}"  # as Excel shows it: 0.3, where the file holds 0.30000000000000004


def _string(item: Element) -> str:
    text = _SPELT_OUT.sub(lambda code: chr(int(code[1], 16)), "".join(_text(item)))
    return text.replace("\r\n", "\n")


def _shows_a_date(format_code: str) -> bool:
    return bool(re.search("[dy]", re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", format_code[:255]), re.I))
