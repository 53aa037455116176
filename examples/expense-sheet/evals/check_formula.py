"""Passes if the workbook sums all three expenses with a formula."""

import zipfile

with zipfile.ZipFile("march.xlsx") as workbook:
    sheet = workbook.read("xl/worksheets/sheet1.xml").decode()
assert "<f>SUM(B1:B3)</f>" in sheet, "no formula sums B1 to B3"
