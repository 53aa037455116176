"""The files here are written by the libraries that agents use for them."""

import datetime
import gzip
import hashlib
import io
import zipfile
from xml.sax.saxutils import escape

import docx
import openpyxl
import pptx
import pytest
from openpyxl.formula.translate import Translator
from openpyxl.worksheet.datavalidation import DataValidation
from reportlab.pdfgen.canvas import Canvas

from skill_eval.grading import documents, office
from skill_eval.grading.documents import text_of
from skill_eval.grading.grader import Grader
from skill_eval.grading.judge import build_question
from skill_eval.grading.work import GradingError, SavedFile, Work

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Costs"
    book.active.append(["Item", None, datetime.date(2026, 1, 31), True])
    book.active.append(["Tea", 0.1 + 0.2, "=SUM(B1:B2)"])
    book.create_sheet("Totals")["B2"] = "#REF!"
    return saved(book)


def pdf(text):
    page = Canvas(buffer := io.BytesIO(), pageCompression=1)
    page.drawString(50, 700, text)
    page.save()
    return buffer.getvalue()


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.fixture
def left(tmp_path):
    def work(files):
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        for name, content in files.items():
            (tmp_path / digests[name]).write_bytes(content)
        return Work("", files={name: SavedFile(digests[name]) for name in files}, contents=tmp_path)

    return work


def passes(work, assertion):
    return Grader(None).grade(work, [assertion], {})[0].passed


def test_a_workbook_gives_values_and_formulas(left):
    text = "Costs\nItem\t\t2026-01-31\tTRUE\nTea\t0.3\t=SUM(B1:B2)\nTotals\n\n\t#REF!\n"
    assert text_of(workbook()) == text
    assert not passes(left({"out.xlsx": workbook()}), "file 'out.xlsx' does not contain '#REF!'")


def test_a_workbook_has_its_headers_rules_and_line_breaks():
    book = openpyxl.Workbook()
    book.active["A1"] = "one_x000D_\ntwo"
    book.active.oddHeader.center.text = "Draft"
    book.active.add_data_validation(DataValidation(type="list", formula1="#REF!", sqref="B1"))
    assert text_of(saved(book)) == "Sheet\none\ntwo\n#REF!\n&CDraft\n"


@pytest.mark.parametrize(
    "formula", ["A1*$B$1+Z$2", "SUM(A:A,1:1,$A1:B2)", 'LOG10(A1)&"A1"', "'Q1 A1'!A1+Sheet1!A1+1E3+T1[Q1]"]
)
def test_a_formula_that_is_filled_down_or_across_is_in_each_cell(formula):
    with zipfile.ZipFile(io.BytesIO(saved(openpyxl.Workbook()))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet><row r="1"><c r="A1"><f t="shared" ref="A1:B2" si="0">{escape(formula)}</f></c></row>'
        '<row r="2"><c r="B2"><f t="shared" si="0"/><v>7</v></c></row></worksheet>'
    )
    in_b2 = Translator(f"={formula}", "A1").translate_formula("B2")
    assert text_of(zipped(parts)) == f"Sheet\n={formula}\n\t7 {in_b2}\n"


def test_a_document_of_word_for_the_web_is_read():
    assert text_of(zipped({"word/document2.xml": "<body><p><t>Dear</t></p></body>"})) == "Dear\n"


def test_a_ban_holds_across_a_pdfs_lines_and_in_its_notes(left):
    page = Canvas(buffer := io.BytesIO())
    page.drawString(50, 700, "Lorem")
    page.drawString(50, 680, "ipsum")
    page.textAnnotation("TODO")
    page.save()
    work = left({"a.pdf": b"stray\n" + buffer.getvalue()})
    assert not passes(work, "file 'a.pdf' does not contain 'lorem ipsum'")
    assert not passes(work, "file 'a.pdf' does not contain 'TODO'")


def test_a_document_joins_its_runs_and_has_its_tables_and_headers():
    document = docx.Document()
    document.add_paragraph("Quar").add_run("terly").bold = True
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Tea", "4"
    document.sections[0].header.paragraphs[0].text = "Draft"
    assert text_of(saved(document)) == "Quarterly\nTea\t4\nDraft\n"


def test_slides_come_in_the_order_shown_with_their_notes():
    deck = pptx.Presentation()
    for title in ("Second", "First"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "Smile"
    deck.slides._sldIdLst.append(deck.slides._sldIdLst[0])
    assert text_of(saved(deck)).split() == ["First", "Smile", "Second"]


def test_a_pdf_is_read_and_without_the_extra_is_an_error(left, monkeypatch):
    work = left({"out.pdf": pdf("Total due: 42")})
    assert passes(work, "file 'out.pdf' contains 'due: 42'")
    assert passes(work, "file 'out.pdf' starts with '%PDF-'")
    monkeypatch.setattr(documents, "reads_pdf", lambda: False)
    with pytest.raises(GradingError, match=r"skill-eval\[pdf\]"):
        build_question(work, ["the invoice has a total"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_text_in_any_usual_encoding_is_no_binary(encoding):
    assert text_of("café\r\ntotal".encode(encoding)).endswith("\ntotal")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (PNG, "binary"),
        (gzip.compress(b"secret"), "binary"),
        (zipped({"a.txt": "secret"}), "archive"),
        (workbook()[:900], "damaged"),
        (zipped({"word/document.xml": "<a>" * 5000 + "</a>" * 5000}), "damaged"),
        (zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "document type"),
        (zipped({"word/document.xml": " " * 200_000}), "unpacks to more"),
        (zipped({"word/document.xml": "<a/>"}, zipfile.ZIP_BZIP2), "packed in a way"),
        (zipped({"word/document.xml": f"<t>{'x' * 2000}</t>"}), "longer than"),
        (pdf(""), "no text"),
        (b"%PDF-1.7 secret", "cannot be read as a PDF"),
    ],
    ids=range(11),
)
def test_a_ban_never_passes_on_a_file_that_was_not_read(left, monkeypatch, content, reason):
    monkeypatch.setattr(office, "MOST_UNPACKED", 100_000)
    monkeypatch.setattr(office, "MOST_CHARACTERS", 1000)
    with pytest.raises(GradingError, match=reason):
        passes(left({"out": content}), "file 'out' does not contain 'secret'")


def test_a_binary_among_several_matters_only_if_the_rest_settle_nothing(left):
    work = left({"a.png": PNG, "b.txt": b"total"})
    assert passes(work, "file '*' contains 'total'")
    assert not passes(work, "file '*' does not contain 'total'")
    with pytest.raises(GradingError):
        passes(work, "file '*' does not contain 'secret'")


def test_the_judge_reads_documents_and_is_not_asked_about_a_binary(left):
    work = left({"long.txt": b"x" * 50_000, "out.xlsx": workbook(), "chart.png": PNG})
    question = build_question(work, ["the sheet sums the costs", "Produces chart.png"])
    assert "=SUM(B1:B2)" in question.prompt and question.cut_short
    with pytest.raises(GradingError, match=r"cannot read chart\.png"):
        build_question(work, ["chart.png has a legend"])
