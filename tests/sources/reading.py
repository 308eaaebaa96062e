"""Writing invented files, and reading them back."""

from textwrap import dedent

import xlsxwriter

from kalbhav.sources.files import read_file

HEADER = "State,Market,Commodity,Date,Modal Price"
PLACE = {"state": "Odisha", "market": "Banki", "commodity": "Onion"}


def written(folder, text, name="prices.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return path


def read_text(folder, text, name="prices.csv", **options):
    return read_file(written(folder, text, name), **options)


def workbook(folder, sheets, hidden=()):
    path = folder / "prices.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def rows(reading, *columns):
    """The quotes' market, commodity, ISO date and modal price, or the columns named."""
    quotes = reading.quotes.with_columns(reading.quotes["date"].cast(str))
    return quotes.select(columns or ("market", "commodity", "date", "modal_price")).rows()


def faults(reading):
    return [(bad.line, bad.reason) for bad in reading.bad_rows]
