"""One Parquet or CSV file of forecasts, as typed columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.bench.series_files import as_date
from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.tables.user_table import Column, read_table

COLUMNS = ("series_id", "origin", "h", *QUANTILE_COLUMNS)

# A submission to MandiBench has 2.9 million rows, in 1 or 11 files.
MAX_FILES = 20_000
MAX_ROWS = 10_000_000
MAX_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 1000
_MAX_HEADER_BYTES = 10_000
_BATCH_ROWS = 2048

_PLAIN_TYPES = {"series_id": pl.Categorical, "origin": pl.Categorical}
_LOOSE_COLUMNS = {
    "series_id": Column("series_id"),
    "origin": Column("origin", kind="date"),
    "h": Column("h", kind="number"),
    **{name: Column(name, [name.removeprefix("q")], kind="number", blanks=True) for name in QUANTILE_COLUMNS},
}


def forecast_files(folder: Path) -> list[Path]:
    """The tables in the folder itself, hidden ones aside."""
    return sorted(
        path for path in folder.glob("[!.]*") if path.suffix.lower() in (".parquet", ".csv") and path.is_file()
    )


def read_forecast_file(path: Path, columns: Sequence[str]) -> pl.DataFrame:
    """Some of COLUMNS. The keys are checked; a quantile that is not a number is null."""
    with path.open("rb") as file:
        is_parquet = file.read(4) == b"PAR1" or path.suffix.lower() == ".parquet"
    given = _read_parquet(path, columns) if is_parquet else _read_text(path, columns)
    rows = given.select(_typed(name, given.schema[name]) for name in columns)
    needs = {
        "series_id": "a series id",
        "origin": "a date, as YYYY-MM-DD",
        "h": f"a whole number from 1 to {SCORED_DAYS}",
    }
    for name, need in needs.items():
        if name in rows and (count := rows[name].null_count()):
            first = rows[name].is_null().arg_true()[0]
            raise KalbhavError(
                f"{path}: {name} cannot be read in {count:,} of {len(rows):,} rows, such as row {first + 1:,}, where "
                f"it is {given[name].cast(pl.String)[first]!r}. It must be {need}."
            )
    return rows


def _typed(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if name == "origin":
        return as_date(name, dtype)
    if name == "series_id":
        return column if dtype == pl.Categorical else column.cast(pl.String).cast(pl.Categorical)
    number = (column if dtype.is_numeric() else column.cast(pl.String)).cast(pl.Float64, strict=False)
    if name == "h":
        return pl.when(number.is_between(1, SCORED_DAYS), number == number.floor()).then(
            number.cast(pl.Int64, strict=False)
        )
    return number


def _match_columns(path: Path, names: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The file's name for each column. A level may be written `q0.1`, `0.1` or `q_0.10`."""
    found: dict[str, list[str]] = {column: [] for column in columns}
    for name in names:
        key = re.sub(r"^q?_?(0\.\d)0*$", r"q\1", name.strip().lower().replace(" ", "_"))
        found.get(key, []).append(name)
    for problem, faulty in (("has no", 0), ("repeats the", 2)):
        if listed := [column for column, matches in found.items() if min(len(matches), 2) == faulty]:
            raise KalbhavError(
                f"{path} {problem} column {', '.join(listed)}. Its columns must be {', '.join(COLUMNS)}."
            )
    return [found[column][0] for column in columns]


def _read_parquet(path: Path, columns: Sequence[str]) -> pl.DataFrame:
    try:
        metadata = pq.read_metadata(path)
        schema = metadata.schema.to_arrow_schema()
        names = _match_columns(path, schema.names, columns)
        for name in names:
            _check_type(path, name, schema.field(name).type)
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        _check_limit(path, sum(group.num_rows for group in groups), MAX_ROWS, "rows")
        _check_limit(path, sum(group.total_byte_size for group in groups), MAX_BYTES, "bytes once unpacked")
        delta_coded = _delta_coded(groups, names)
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=list(set(names) - set(delta_coded))) as file:
            # A long value repeated on many rows must be refused before it is expanded. So text stays a dictionary
            # or, where its encoding forbids that, is first looked at a little at a time.
            for batch in file.iter_batches(_BATCH_ROWS, columns=delta_coded) if delta_coded else []:
                _check_values(path, pa.table(batch))
            table = file.read(names)
        _check_values(path, table)
        return pl.DataFrame(table.rename_columns(list(columns)))
    except KalbhavError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise KalbhavError(f"{path} is not a sound Parquet file: {cause!r}. Write it again.") from error


def _delta_coded(groups: list[pq.RowGroupMetaData], names: list[str]) -> list[str]:
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    coded = {chunk.path_in_schema for chunk in chunks if any("BYTE_ARRAY" in coding for coding in chunk.encodings)}
    return [name for name in names if name in coded]


def _check_values(path: Path, table: pa.Table) -> None:
    table.validate(full=True)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_temporal(column.type):
            pc.min_max(column).as_py()  # raises for a date past the calendar, on which Polars would panic
        for chunk in column.chunks:
            _check_text(path, name, pl.Series(chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk))


def _check_type(path: Path, name: str, dtype: pa.DataType) -> None:
    kinds = ("integer", "floating", "decimal128", "date", "timestamp", "string", "large_string", "string_view", "null")
    plain = dtype.value_type if pa.types.is_dictionary(dtype) else dtype
    if not any(getattr(pa.types, f"is_{kind}")(plain) for kind in kinds):
        raise KalbhavError(f"{path}: the column {name} holds {dtype}. Give one number, date or text in each cell.")


def _check_limit(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise KalbhavError(f"{path} has more than {limit:,} {unit}, which is the limit. Write one file an origin.")


def _check_text(path: Path, name: str, values: pl.Series) -> None:
    if values.dtype == pl.String and (values.str.len_bytes() > MAX_TEXT_BYTES).any():
        raise KalbhavError(f"{path}: a {name} has more than {MAX_TEXT_BYTES:,} bytes, which is the limit. Shorten it.")


def _read_text(path: Path, columns: Sequence[str]) -> pl.DataFrame:
    """A CSV as programs write it is read directly, since it has millions of rows; any other, as people save tables."""
    _check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        header = file.readline(_MAX_HEADER_BYTES).strip().replace(b'"', b"").split(b",")
    if all(header.count(name.encode()) == 1 for name in columns) and len(header) <= limits.COLUMNS:
        types = {name: _PLAIN_TYPES.get(name, pl.Float64) for name in columns}
        with suppress(pl.exceptions.PolarsError):
            plain = pl.scan_csv(path, infer_schema=False, schema_overrides=types, null_values="NA", glob=False)
            rows = plain.select(columns).head(MAX_ROWS + 1).collect(engine="streaming")
            _check_limit(path, len(rows), MAX_ROWS, "rows")
            rows = rows.filter(pl.any_horizontal(pl.all().is_not_null()))
            ids = rows["series_id"].unique().cast(pl.String)
            _check_text(path, "series_id", ids)
            dates = rows.select(pl.col("origin").unique()).select(as_date("origin", pl.String()))
            if not (ids.has_nulls() or dates["origin"].has_nulls()) and (ids == ids.str.strip_chars()).all():
                return rows
    return read_table(path, [_LOOSE_COLUMNS[name] for name in columns]).drop("line")
