"""Choosing the reader by a file's content, since names lie: the old portal's `.xls` is a web page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import Grid

_ENCODING = "utf-8-sig"
_FOREIGN = {
    b"%PDF": "It is a PDF file. Download the report as CSV or Excel instead.",
    b"\x1f\x8b": "It is a compressed file. Unpack it first.",
    b"\xd0\xcf\x11\xe0": "It is an Excel 97-2003 workbook, or one with a password. Save it as .xlsx or CSV.",
}
_HTML = re.compile(rb"(?is)<!doctype html|<html|<table\b.*<tr\b")
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<json>\{|//|```json|\[\s*[\[\]{])|(?P<xml><[?!a-zA-Z]))?")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it."""
    try:
        yield
    except KalbhavError as error:
        raise KalbhavError(f"Cannot read {path}. {error}") from error
    except UnicodeDecodeError as error:
        raise KalbhavError(
            f"Cannot read {path}. It is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx, and try again."
        ) from error
    except OSError as error:
        raise KalbhavError(f"Cannot read {path}: {error.strerror or error}. Check the name and try again.") from error


def read_grids(
    path: Path, vocabulary: Vocabulary, max_rows: int, *, sheet: str | None = None, every_column: bool = False
) -> Iterator[Grid]:
    """The file's grids. Formats with named columns may leave out those that the vocabulary does not know."""
    rows = 0
    for grid in _grids(path, vocabulary, max_rows, sheet, every_column):
        rows += len(grid)
        limits.check_rows(rows, max_rows)
        yield grid


def _grids(path: Path, vocabulary: Vocabulary, max_rows: int, sheet: str | None, every_column: bool) -> Iterator[Grid]:
    size = path.stat().st_size
    if not path.is_file():
        raise KalbhavError("It is not a file. If it is a folder, name the files in it.")
    if not size:
        raise KalbhavError("It is empty. Download or save it again.")
    limits.check_bytes(size, limits.FILE_BYTES, "of data", "Split it into several files.")
    kind = _kind(path)
    if kind not in ("parquet", "delimited"):
        limits.check_bytes(size, limits.DOCUMENT_BYTES, f"of {kind}", "Split it, or save it as CSV or Parquet.")

    # Each format's library is loaded only for a file of that format.
    if kind == "delimited":
        from kalbhav.tables.containers.delimited import read_delimited

        with path.open(encoding=_ENCODING) as file:
            yield from read_delimited(file, vocabulary)
    elif kind == "parquet":
        from kalbhav.tables.containers.columnar import read_parquet

        yield from read_parquet(path, vocabulary, max_rows, every_column)
    elif kind == "xlsx":
        from kalbhav.tables.containers.workbook import read_workbook

        yield from read_workbook(path, sheet)
    elif kind == "HTML":
        from kalbhav.tables.containers.html import read_html

        yield read_html(path.read_text(encoding=_ENCODING))
    else:
        from kalbhav.tables.containers.nested import read_json, read_xml

        if kind == "JSON":
            yield from read_json(path.read_text(encoding=_ENCODING), vocabulary, every_column)
        else:
            yield from read_xml(path.read_bytes(), vocabulary, every_column)


def _kind(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(16_384)
    for signature, refusal in _FOREIGN.items():
        if start.startswith(signature):
            raise KalbhavError(refusal)
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    opening = _START.match(start)
    if opening and opening["json"]:
        return "JSON"
    is_markup = bool(opening and opening["xml"])
    if (is_markup or path.suffix.lower() not in (".csv", ".tsv")) and _HTML.search(start):
        return "HTML"
    return "XML" if is_markup else "delimited"
