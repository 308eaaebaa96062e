"""The sheet as a workbook: names as text, prices as whole numbers, days as dates."""

from io import BytesIO
from typing import Any

from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.sheet.lines import Line, Sheet
from kalbhav.answers.sheet.words import Words
from kalbhav.tables.workbook import new_workbook

_STYLES: dict[str, dict[str, Any]] = {
    "text": {"align": "left", "indent": 1, "text_wrap": True},
    "price": {"num_format": r"[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0"},
    "change": {"num_format": "+#,##0;-#,##0;0"},
    "day": {"num_format": "dd-mm-yyyy"},
}
_A4 = 9


def sheet_workbook(sheet: Sheet, language: Language) -> bytes:
    words, file = Words(sheet, language), BytesIO()
    rows = [_cells(words, line) for line in sheet.lines]
    with new_workbook(file) as (book, page):
        styles = {name: book.add_format(style | {"bottom": 7, "valign": "top"}) for name, style in _STYLES.items()}
        notices = [*words.warnings, *words.alerts]
        top = 2 + len(notices)
        page.write(0, 0, words.title, book.add_format({"bold": True, "font_size": 14}))
        page.write_column(1, 0, notices, book.add_format({"bold": True, "font_color": "#9a1f10"}))
        header = book.add_format({"bold": True, "text_wrap": True, "align": "center", "bg_color": "#eef6ee"})
        page.set_row(top, 48)
        for column, cells in enumerate(zip(*rows, strict=True)):
            longest = max(len(value) if isinstance(value, str) else 0 for _, value, _ in cells)
            page.set_column(column, column, min(max(longest + 3, 12), 40))
            page.write(top, column, cells[0][0], header)
        for number, row in enumerate(rows, top + 1):
            for column, (_, value, style) in enumerate(row):
                page.write(number, column, None if value == "" else value, styles[style])
        page.write_column(top + len(rows) + 2, 0, [*words.notes, *words.footer])
        page.freeze_panes(top + 1, 2)
        page.set_paper(_A4)
        page.set_landscape()
        page.fit_to_pages(1, 0)
    return file.getvalue()


def _cells(words: Words, line: Line) -> list[tuple[str, Any, str]]:
    """Each one's heading, value and style."""
    _, headings, listing = words.language.say, words.headings, line.listing
    cells: list[tuple[str, Any, str]] = [
        (_("Crop"), words.crop(listing.crop), "text"),
        (headings["market"], words.market(line), "text"),
        (_("Variety"), words.variety(line), "text"),
        (_("Unit"), words.unit(line), "text"),
        (headings["last"], round(listing.last_price), "price"),
        (_("Day"), listing.last_day, "day"),
        (_("Age in days"), (words.sheet.today - listing.last_day).days, "price"),
        (headings["change"], line.week_change, "change"),
    ]
    for name, day in (("week", line.week), ("month", line.month)):
        ends = {headings[name]: day.likely, _("Range from"): day.low, _("Range to"): day.high}
        cells += [(heading, round(price), "price") for heading, price in ends.items()]
    for name, yardstick in (("last_year", line.last_year), ("floor", line.floor)):
        if name in headings:
            cells.append((headings[name], yardstick and round(yardstick.price), "price"))
    if "best" in headings:
        cells.append((headings["best"], words.best(line), "text"))
    return [*cells, (_("Notes"), ", ".join(words.marks(line)), "text")]
