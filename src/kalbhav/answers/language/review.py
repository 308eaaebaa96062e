"""All of a language's words as one table for a speaker to mend, and the mended table as corrections."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from kalbhav.answers.language.catalogs import SHIPPED, SOURCE_LANGUAGE, check_language
from kalbhav.names.languages import SHIPPED_NAMES
from kalbhav.names.place_names import names_at_home
from kalbhav.names.po_files import forms, open_catalog, placeholders, read_catalogs, revise_catalog
from kalbhav.names.spelling import plain
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import explaining_unwritable, replacing
from kalbhav.tables.cells import parse_text, quoted
from kalbhav.tables.user_table import Column, read_table
from kalbhav.tables.workbook import new_workbook
from kalbhav.tables.writing import check_table_path, write_table

CATALOGS = {"sentence": "messages.po", "crop": "crops.po", "place": "places.po"}
_WIDTHS = {"source": 60, "translation": 60, "where": 30, "kind": 10, "language": 10}
_COLUMNS = [Column("source"), Column("translation", blanks=True), Column("kind"), Column("language")]
# By the first pattern that is in the path of a file which uses the sentence.
_PAGES = {
    "alerts": "Alerts",
    "sharing": "Text message",
    "sheet|watched": "Morning sheet",
    "cooperative|room|trip|lots": "A cooperative's plans",
    "advice|receipts|forms|form_parts": "Sell or store",
    "season|yardsticks": "The coming months",
    "why|reasons": "Why",
    "record": "How right",
    "regional|overview|/price\\.": "State and national prices",
    "board": "Board",
    "status": "Status",
    "forecast|listing|caveats": "Forecast",
    "home|crop|state|market|search|near|finding": "Finding a market",
    "guards|routes|context|notice|moved": "Errors and notices",
    "": "Any page",
}


class _Entry(NamedTuple):
    source: str
    translation: str
    where: str
    kind: str


def write_review(path: Path, code: str, corrections: Path) -> int:
    """The table, with the corrections made so far. Returns its number of rows."""
    corrected = corrections_so_far(corrections, code)
    rows = [
        (source, corrected[kind].get(source, shipped), where, kind, code)
        for source, shipped, where, kind in _shipped(code)
    ]
    check_table_path(path)
    if path.suffix.lower() != ".xlsx":
        write_table(pl.DataFrame(rows, list(_WIDTHS), orient="row"), path)
        return len(rows)
    with explaining_unwritable(path), replacing(path) as draft, draft.open("wb") as file:
        _write_workbook(rows, file)
    return len(rows)


def _write_workbook(rows: Sequence[Sequence[str]], file: BinaryIO) -> None:
    with new_workbook(file) as (book, sheet):
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, width in enumerate(_WIDTHS.values()):
            sheet.set_column(column, column, width, wrapped)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, _WIDTHS, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)


class Reviewed(NamedTuple):
    code: str
    changed: int
    unknown: list[str]  # sources that this version does not have


def import_review(path: Path, corrections: Path) -> Reviewed:
    """Keep each translation that differs from the shipped one. A fault in any row changes nothing."""
    table = read_table(path, _COLUMNS).drop_nulls("translation")
    codes = set(map(check_language, table["language"].unique()))
    if len(codes) != 1:
        raise KalbhavError(f"{path} must have translations into one language, and has {len(codes)}.")
    code = codes.pop()
    shipped = {(entry.kind, _as_read(entry.source)): entry for entry in _shipped(code)}
    wanted: dict[_Entry, str] = {}
    unknown = []
    for line, source, translation, kind in table.select("line", "source", "translation", "kind").iter_rows():
        if (entry := shipped.get((kind, source))) is None:
            unknown.append(source)
        elif placeholders(translation) != placeholders(source):
            needed = " ".join(sorted(placeholders(source))) or "nothing"
            raise KalbhavError(f"{path}, line {line}: {quoted(translation)} must have {needed} in curly brackets.")
        elif wanted.setdefault(entry, translation) != translation:
            raise KalbhavError(f"{path}, line {line}: {quoted(source)} has another translation above. Keep one.")

    earlier = corrections_so_far(corrections, code)
    changes: dict[str, dict[str, str]] = {}
    for entry, translation in wanted.items():
        if translation != _as_read(earlier[entry.kind].get(entry.source, entry.translation)):
            # An empty correction gives way to the shipped words, also to those of a later version.
            is_shipped = translation == _as_read(entry.translation)
            changes.setdefault(entry.kind, {})[entry.source] = "" if is_shipped else translation
    for kind, translations in changes.items():
        revise_catalog(corrections / code / CATALOGS[kind], translations)
    return Reviewed(code, sum(map(len, changes.values())), unknown)


def corrections_so_far(folder: Path, code: str) -> dict[str, dict[str, str]]:
    """By kind, and then by source."""
    return {kind: read_catalogs([folder / code / name]) for kind, name in CATALOGS.items()}


def shipped_catalog(code: str, kind: str) -> Path:
    return (SHIPPED if kind == "sentence" else SHIPPED_NAMES) / code / CATALOGS[kind]


def _shipped(code: str) -> Iterator[_Entry]:
    if code == SOURCE_LANGUAGE:
        raise KalbhavError("English is the source, and has no translations. Name another language.")
    for message in open_catalog(shipped_catalog(code, "sentence")):
        pages = "; ".join(dict.fromkeys(_page(path) for path, _ in message.locations))
        yield from (_Entry(source, text, pages, "sentence") for source, text in forms(message) if source)
    for source, text in read_catalogs([shipped_catalog(code, "crop")]).items():
        yield _Entry(source, text, "A crop, or a word in a variety's name", "crop")
    words = read_catalogs([shipped_catalog(code, "place")])
    places = {plain(name): _Entry(name, text, "A state, or a word in a name", "place") for name, text in words.items()}
    for state, name, text in names_at_home(code):
        places.setdefault(plain(name), _Entry(name, text, f"A place in {state}", "place"))
    yield from places.values()


def _page(path: str) -> str:
    return next(page for pattern, page in _PAGES.items() if re.search(pattern, path))


def _as_read(text: str) -> str:
    """Reading a table tidies its cells, and that alone is no correction."""
    return parse_text(pl.Series([text])).item() or ""
