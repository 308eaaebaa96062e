"""CSV and its kin, a bounded piece at a time."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

import polars as pl

from kalbhav.runtime import limits
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import PIECE_ROWS, Grid, numbered, trimmed

PIECE_CHARACTERS = 32_000_000
_SEPARATORS = ",;\t|"
_LINES_IN_A_CELL = 20


def read_delimited(file: TextIO, vocabulary: Vocabulary) -> Iterator[Grid]:
    separator, first_line, continues = None, 1, False
    while text := _next_piece(file):
        lines = pl.Series("text", [text.removesuffix("\n")]).str.split("\n").explode()
        if (lines.str.len_bytes() > limits.LINE_LENGTH).any():
            _refuse_long_line(lines[lines.str.len_bytes().arg_max() or 0])
        separator = separator or _separator(lines, vocabulary)
        if '"' in text:
            lines = _regular(lines, separator)
        for cells, numbers in _split(lines, first_line, separator):
            yield trimmed(Grid(cells, numbers, separator=separator, continues=continues))
            continues = True
        first_line += len(lines)


def _next_piece(file: TextIO) -> str:
    """Whole lines, ending outside any quoted cell."""
    parts = [file.read(PIECE_CHARACTERS), file.readline(limits.LINE_LENGTH + 1)]
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and len(parts) < _LINES_IN_A_CELL:
        parts.append(file.readline(limits.LINE_LENGTH + 1))
        quotes += parts[-1].count('"')
    return "".join(parts).replace("\ufeff", "")  # each of several files joined together brings its mark


def _refuse_long_line(line: str) -> None:
    cells = re.split(f"[{_SEPARATORS}]", line[: 2 * limits.LINE_LENGTH])
    limits.check_columns(len(cells))
    limits.check_cell_length(max(map(len, cells)))
    limits.check(len(line.encode()), limits.LINE_LENGTH, "bytes in one line", "Shorten or delete that line.")


def _separator(lines: pl.Series, vocabulary: Vocabulary) -> str:
    """The one under which some early line names the most wanted columns, or else the commonest."""
    early = lines.filter(lines.str.len_bytes() > 0).head(200).to_list()

    def fit(separator: str) -> tuple[int, int]:
        rows = [line.split(separator)[: limits.COLUMNS] for line in early if separator in line]
        return max((len(vocabulary.match(row)) for row in rows), default=0), len(rows)

    return max(_SEPARATORS, key=fit)


def _regular(lines: pl.Series, separator: str) -> pl.Series:
    """The lines, with stray quotes and cells of several lines rewritten so that each line is one strict record."""
    cell = f'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
    irregular = (~lines.str.contains(f"^{cell}(?:[{separator}]{cell})*$")).arg_true()
    if irregular.is_empty():
        return lines
    texts, next_free = lines.to_list(), 0
    for index in irregular:
        if index >= next_free:
            cells, height = _record(texts[index : index + _LINES_IN_A_CELL], separator)
            next_free = index + height
            record = separator.join('"' + cell.replace('"', '""').replace("\n", " ") + '"' for cell in cells)
            texts[index:next_free] = [record] + [""] * (height - 1)
    return pl.Series("text", texts)


def _record(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The cells of the record that starts the lines, and how many lines it takes."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:  # a quote that never closes must not swallow the rows below it
        pattern = f' *"([^"]*)" *(?:[{separator}]|$)|([^{separator}]*)[{separator}]?'
        return [inner or bare.strip('" ') or bare for inner, bare in re.findall(pattern, lines[0])], 1


def _split(lines: pl.Series, first_line: int, separator: str) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    filled = lines.str.contains(rf"[^\s{separator}]")
    numbers, lines = numbered(len(lines), first_line).filter(filled), lines.filter(filled)
    if lines.is_empty():
        return
    width = _width(lines, separator)
    if width > limits.COLUMNS:  # spreadsheets pad lines with separators
        width = _width(lines.str.replace_all('"[^"]*"', "x").str.strip_chars_end(separator), separator)
    limits.check_columns(width)
    step = min(PIECE_ROWS, limits.CELLS // width)
    for start in range(0, len(lines), step):
        cells = pl.read_csv(
            # Polars takes the width from the first line.
            (separator * width + "\n" + lines[start : start + step].str.join("\n").item()).encode(),
            has_header=False,
            separator=separator,
            infer_schema=False,
            infer_schema_length=1,
            truncate_ragged_lines=True,
        )
        yield cells[1:, :width], numbers[start : start + step]


def _width(lines: pl.Series, separator: str) -> int:
    return lines.str.count_matches(separator, literal=True).top_k(1).item() + 1
