"""Measures an xlsx workbook before it is loaded, since a small one can unfold into more than memory holds."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.parsers import expat

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError

DAMAGED = "It is a damaged or incomplete workbook. Download it again, or save it again as .xlsx or CSV."
_SMALLER = "Split it, or save it as CSV."
_ADDRESS = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")


def check_workbook(path: Path, most_bytes: int | None = None, most_cells: int | None = None) -> None:
    """A server gives tighter limits than the usual ones for what it is sent."""
    most_bytes, most_cells = most_bytes or limits.EXPANDED_BYTES, most_cells or limits.CELLS
    try:
        with zipfile.ZipFile(path) as book:
            parts = book.infolist()
            size = sum(part.file_size for part in parts)
            limits.check_bytes(size, most_bytes, "once unpacked", _SMALLER)
            if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
                raise KalbhavError("It is a ZIP file but not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
            gauge = _Gauge(most_bytes, most_cells)
            for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
                if part.filename.lower().endswith((".xml", ".rels")) or "worksheets" in part.filename:
                    with book.open(part) as file:
                        gauge.parser().ParseFile(file)
    except KalbhavError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        LookupError,
    ) as error:
        raise KalbhavError(DAMAGED) from error


class _Gauge:
    """Follows a workbook's XML, keeping count of the area of its sheets and of the text that they show."""

    def __init__(self, most_bytes: int, most_cells: int) -> None:
        self._most_bytes, self._most_cells = most_bytes, most_cells
        self._shared_lengths: list[int] = []
        self._shown = 0

    def parser(self) -> expat.XMLParserType:
        self._depth = self._row = self._column = self._rows = self._columns = 0
        self._text, self._is_shared, self._inside = "", False, False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        return parser

    def _doctype(self, *_: object) -> None:
        raise KalbhavError(DAMAGED)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            limits.check_nesting(self._depth)
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._move_to(attributes.get("r"))
            self._text, self._is_shared, self._inside = "", attributes.get("t") == "s", True
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "si":
            self._text, self._inside = "", True
        elif tag == "sst":
            limits.check_cells(int(attributes.get("uniqueCount", 0)), self._most_cells)

    def _move_to(self, address: str | None) -> None:
        if address is None:
            self._column += 1
        elif found := _ADDRESS.fullmatch(address):
            self._row, self._column = int(found[2]), 0
            for letter in found[1].upper():
                self._column = self._column * 26 + ord(letter) - ord("A") + 1
        else:
            raise KalbhavError(DAMAGED)

    def _characters(self, text: str) -> None:
        if self._inside:
            self._text += text
            limits.check_cell_length(len(self._text))

    def _end(self, tag: str) -> None:
        self._depth -= 1
        tag = tag.rpartition(":")[2]
        if tag == "si":
            self._inside = False
            self._shared_lengths.append(len(self._text))
        elif tag == "c":
            self._inside = False
            if self._text:  # a cell that is only formatted takes no room
                self._count_cell()

    def _count_cell(self) -> None:
        if self._row > self._rows or self._column > self._columns:
            self._rows, self._columns = max(self._rows, self._row), max(self._columns, self._column)
            limits.check_columns(self._columns)
            limits.check_cells(self._rows * self._columns, self._most_cells)
        if self._is_shared:
            self._shown += self._shared_lengths[int(self._text)]
            if self._shown > self._most_bytes:
                limits.check_bytes(self._shown, self._most_bytes, "once unpacked", _SMALLER)
