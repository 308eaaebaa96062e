"""The tables of a web page, such as the old portal saved under the name `.xls`, as one grid."""

from collections.abc import Mapping

from lxml import etree

from kalbhav.runtime import limits
from kalbhav.tables.containers.grid import Grid, cells_of, numbered, trimmed

_UNSEEN = ("script", "style", "head")
_BLOCKS = ("br", "p", "div", "caption", "table", "h1", "h2", "h3", "h4", "h5", "h6", "center", "li", "hr", "section")
# Pages leave these open, so their depth means nothing.
_NESTING = ("table", "div")


def read_html(text: str) -> Grid:
    page = _Page()
    parser = etree.HTMLParser(target=page)  # type: ignore[arg-type]
    parser.feed(text)
    parser.close()
    return trimmed(Grid(cells_of(page.rows), numbered(len(page.rows)), "row"))


def _span(attributes: Mapping[str, str], name: str) -> int:
    text = attributes.get(name, "").strip()
    return max(1, int(text)) if text.isdecimal() and len(text) < 7 else 1


class _Page:
    """Receives the parser's events. Text outside the tables becomes rows of one cell."""

    def __init__(self) -> None:
        self.rows: list[list[str | None]] = []
        self._row: list[str | None] = []
        self._text: list[str] = []
        self._spans: tuple[int, int] | None = None  # of the open cell: columns, rows
        self._covered: dict[int, int] = {}  # column: the last row that a cell from above covers
        self._depth = self._unseen = self._widest = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unseen += tag in _UNSEEN
        self._depth += tag in _NESTING
        limits.check_nesting(self._depth)
        if tag in ("td", "th"):
            self._end_cell()
            self._spans = _span(attributes, "colspan"), _span(attributes, "rowspan")
        elif tag in ("tr", "table") or (tag in _BLOCKS and self._spans is None):
            self._end_row()
        elif tag in _BLOCKS:
            self._text.append(" ")

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        self._depth -= tag in _NESTING
        if tag in ("td", "th"):
            self._end_cell()
        elif tag in ("tr", "table") or (tag in _BLOCKS and self._spans is None):
            self._end_row()
        if tag == "table":
            self._covered.clear()

    def data(self, text: str) -> None:
        if not self._unseen:
            self._text.append(text)

    def close(self) -> None:
        self._end_row()

    def _end_cell(self) -> None:
        text = " ".join("".join(self._text).split())
        self._text.clear()
        if self._spans is None and not text:
            return
        (columns, rows), self._spans = self._spans or (1, 1), None
        while self._covered.get(len(self._row), -1) >= len(self.rows):
            self._row.append(None)
        limits.check_columns(len(self._row) + columns)
        if rows > 1:
            self._covered |= dict.fromkeys(range(len(self._row), len(self._row) + columns), len(self.rows) + rows - 1)
        self._row += [text] + [None] * (columns - 1)

    def _end_row(self) -> None:
        self._end_cell()
        if self._row:
            self._widest = max(self._widest, len(self._row))
            self.rows.append(self._row)
            self._row = []
            limits.check_cells(self._widest * len(self.rows))
