#!/usr/bin/env python3
"""Write the expenses of a CSV file to a workbook, with a formula for their total."""

import csv
import sys
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.sax.saxutils import escape

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def link(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{LINKS}/{kind}" Target="{target}"/></Relationships>'
    )


def row(number: int, label: str, amount: Decimal, formula: str = "") -> str:
    text = f'<c r="A{number}" t="inlineStr"><is><t>{escape(label)}</t></is></c>'
    computed = f"<f>{formula}</f>" if formula else ""
    return f'<row r="{number}">{text}<c r="B{number}">{computed}<v>{amount}</v></c></row>'


def main(source: str, target: str) -> None:
    with Path(source).open(encoding="utf-8-sig", newline="") as file:
        expenses = [(line["item"], Decimal(line["amount"])) for line in csv.DictReader(file)]
    rows = [row(number, *expense) for number, expense in enumerate(expenses, 1)]
    total = sum((amount for _, amount in expenses), Decimal())
    rows.append(row(len(rows) + 1, "Total", total, f"SUM(B1:B{len(rows)})"))
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{TYPE}.worksheet+xml"/></Types>',
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
        '<sheets><sheet name="Expenses" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{MAIN}">'
        f"<sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as workbook:
        for name, text in parts.items():
            workbook.writestr(name, text)
    print(f"Wrote {target}. The total is {total}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
