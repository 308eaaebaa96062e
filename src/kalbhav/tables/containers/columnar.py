"""Parquet files and data frames, whose columns come with names and types."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import quoted
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import PIECE_ROWS, Grid, check_cell_lengths, numbered

_AS_TEXT = (pl.Categorical, pl.Enum, pl.Null, pl.Boolean, pl.String)


def read_parquet(path: Path, vocabulary: Vocabulary, max_rows: int, every_column: bool) -> Iterator[Grid]:
    try:
        with path.open("rb") as file:
            metadata = pq.read_metadata(file)
            _check_size(metadata, max_rows)
            schema = metadata.schema.to_arrow_schema()
            names = _wanted(schema, vocabulary, every_column)
            # As dictionaries, a name that fills a million rows is unpacked once.
            text = [field.name for field in schema if field.name in names and not pa.types.is_nested(field.type)]
            reader = pq.ParquetFile(file, read_dictionary=text, pre_buffer=False)
            batches = reader.iter_batches(PIECE_ROWS, columns=names) if metadata.num_rows else []
            yield frame_grid([pl.Series(name, dtype=pl.String) for name in names])
            done = 0
            for batch in batches:
                batch.validate(full=True)
                yield frame_grid([arrow_series(name, batch[name]) for name in names], done + 1, continues=True)
                done += batch.num_rows
    except KalbhavError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise KalbhavError("It is a damaged or incomplete Parquet file. Copy or export it again.") from error


def _wanted(schema: pa.Schema, vocabulary: Vocabulary, every_column: bool) -> list[str]:
    """The headings worth loading."""
    kinds = [pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_date]
    kinds += [pa.types.is_timestamp, pa.types.is_string, pa.types.is_large_string, pa.types.is_dictionary]
    return [
        field.name
        for field in schema
        if vocabulary.meaning(field.name) or (every_column and any(is_kind(field.type) for is_kind in kinds))
    ] or schema.names[:1]


def frame_grid(columns: Sequence[pl.Series], first_row: int = 1, *, continues: bool = False) -> Grid:
    cells = pl.DataFrame({str(position): _plain(column) for position, column in enumerate(columns)})
    headings = tuple(column.name for column in columns)
    return Grid(cells, numbered(len(cells), first_row), "row", headings, continues=continues)


def _check_size(metadata: pq.FileMetaData, max_rows: int) -> None:
    limits.check_columns(metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    limits.check_rows(max(metadata.num_rows, sum(group.num_rows for group in groups)), max_rows)
    largest = max((group.total_byte_size for group in groups), default=0)
    limits.check_bytes(largest, limits.ROW_GROUP_BYTES, "in one row group", "Write it with smaller row groups.")


def arrow_series(name: str, array: pa.Array) -> pl.Series:
    if pa.types.is_dictionary(array.type):
        return arrow_series(name, array.dictionary).gather(pl.Series(array.indices))
    if pa.types.is_binary(array.type) or pa.types.is_large_binary(array.type):
        array = array.cast(pa.large_string())
    if pa.types.is_timestamp(array.type) and array.type.tz:  # Polars knows no zone such as "+05:30"
        array = array.cast(pa.timestamp(array.type.unit, "UTC"))
    return pl.Series(name, array)


def is_plain(dtype: pl.DataType) -> bool:
    return dtype in _AS_TEXT or dtype.is_numeric() or dtype in (pl.Date, pl.Datetime)


def _plain(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype in _AS_TEXT:
        column = column.cast(pl.String)
        check_cell_lengths(column)
    elif not is_plain(dtype):
        raise KalbhavError(
            f"Its column {quoted(column.name)} holds {dtype.base_type()} values. Give it text, numbers or dates."
        )
    return column
