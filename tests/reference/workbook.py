"""Writes fixtures/documents/strings.xlsx, with shared strings, rich text and a formula as Excel stores them."""

from pathlib import Path

import xlsxwriter

FIXTURE = Path(__file__).parent.parent / "fixtures" / "documents" / "strings.xlsx"

if __name__ == "__main__":
    with xlsxwriter.Workbook(FIXTURE) as workbook:
        sheet = workbook.add_worksheet("Strings")
        sheet.write_row("A1", ["Id", "English", "German"])
        sheet.write_row("A2", [1, "She is a doctor.", "Sie ist Arzt."])
        # The same shared string, where it must stay.
        sheet.write_row("A3", [2, "It is a mistake.", "Sie ist Arzt."])
        sheet.write_row("A4", [3, "My aunt is a pilot."])
        sheet.write_rich_string("C4", "Meine Tante ist ", workbook.add_format({"bold": True}), "Pilot", ".")
        sheet.write_row("A5", [4, "She is a doctor."])
        sheet.write_formula("C5", "=C3", None, "Sie ist Arzt.")
        workbook.add_worksheet("Notes").write("A1", "Model-written.")
