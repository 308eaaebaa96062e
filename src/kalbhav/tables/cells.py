"""What all parsers of cells share: blanks, tidy text, and doing the work once for each distinct spelling."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

import polars as pl

_BLANK = r"(?i)^(|[-–—_.]+|n\.?\s?[ar]\.?|#?n/a|nan|nat|null|none|nil|not (reported|available))$"
# `tables.without_formulas` guards a cell with an apostrophe.
_GUARD = r"^'(\s*[=+\-@]|[\t\r])"


def per_spelling(cells: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`parse(cells)`, computed on the distinct cells only."""
    spellings = cells.drop_nulls().unique()
    return spread(cells, spellings, parse(spellings))


def spread(cells: pl.Series, spellings: pl.Series, meanings: pl.Series) -> pl.Series:
    """Each cell's meaning, given that of each spelling."""
    if meanings.null_count() == len(meanings):
        return meanings.clear(len(cells)).alias(cells.name)
    if meanings.dtype == cells.dtype and meanings.equals(spellings):
        return cells
    return cells.replace_strict(spellings, meanings, default=None, return_dtype=meanings.dtype)


def no_text(count: int) -> pl.Series:
    return pl.Series(dtype=pl.String).clear(count)


def tidy(cells: pl.Series) -> pl.Series:
    """Text without padding or control characters; null where the cell stands for nothing, as `NR` and `-` do."""
    text = (
        cells.str.replace(_GUARD, "${1}")
        .str.replace_all(r"[\u200b\u200e\u200f\ufeff]|\x1b\[[\d;]*m", "")
        .str.replace_all(r"[\p{Cc}\p{Z}]", " ")
        .str.strip_chars()
        .str.normalize("NFKC")
    )
    return text.set(text.str.contains(_BLANK).fill_null(False), None)


def parse_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():  # pandas makes floats of an empty column, and of codes with gaps
        cells = cells.cast(pl.String).str.strip_suffix(".0")
    return per_spelling(cells.cast(pl.String), tidy)


def with_western_digits(text: pl.Series) -> pl.Series:
    """Text with the digits of India's scripts, and typeset minus signs, in ASCII."""
    zeros = range(0x0966, 0x0D67, 0x80)  # Devanagari to Malayalam
    digits = {chr(zero + digit): str(digit) for zero in zeros for digit in range(10)}
    return text.str.replace_many(digits | {"−": "-", "–": "-"})


def count_true(masks: Iterable[pl.Series]) -> pl.Series:
    """For each row, how many of the masks hold."""
    return reduce(add, (mask.cast(pl.UInt16) for mask in masks))


def matching(cells: pl.Series, pattern: str) -> pl.Series:
    spellings = cells.drop_nulls().unique() if cells.dtype == pl.String else pl.Series(dtype=pl.String)
    return among(cells, spellings.filter(spellings.str.normalize("NFKC").str.contains(pattern)))


def among(cells: pl.Series, spellings: pl.Series) -> pl.Series:
    if spellings.is_empty():
        return pl.repeat(False, len(cells), eager=True)
    return cells.is_in(spellings.implode()).fill_null(False)


def quoted(cell: object) -> str:
    """A user's cell, short and harmless enough for a message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
