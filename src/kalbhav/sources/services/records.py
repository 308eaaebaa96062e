"""From the services' JSON records, where any value may be text, a number or null, to typed columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

Record = tuple[str | None, ...]

NAMED = pl.all_horizontal(pl.col("state", "market", "commodity").is_not_null())


def as_record(fields: Iterable[str], given: Mapping[str, Any]) -> Record:
    return tuple(None if (value := given.get(name)) is None else str(value) for name in fields)


def text_table(records: Iterable[Record], columns: Iterable[str]) -> pl.DataFrame:
    table = pl.DataFrame(list(records), schema=dict.fromkeys(columns, pl.String), orient="row")
    return table.select(pl.all().str.strip_chars().replace("", None))


def number(column: str) -> pl.Expr:
    """Null for `NR`, `-` and the like."""
    value = pl.col(column).str.replace_all(",", "", literal=True).cast(pl.Float64, strict=False)
    return pl.when(value.is_finite()).then(value)
