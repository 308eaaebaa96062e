"""On any input, the checker gives finite forecasts or a KalbhavError. KALBHAV_FUZZ_ROUNDS sets the depth."""

import io
import os
import random
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kalbhav.bench.forecast_files import COLUMNS
from kalbhav.bench.submission import read_submission
from kalbhav.runtime.errors import KalbhavError

ROUNDS = int(os.environ.get("KALBHAV_FUZZ_ROUNDS", "50"))
SPLICES = (b",", b"\n", b"\r", b'"', b"\x00", b"\xff", b"nan", b"-inf", b"1e999", b"9" * 40, b";", b"h", b"PAR1", b"")
ODD_COLUMNS = (
    *([None], [True], [b"\xff"], [[1.0]], [{"a": 1}], ["", "१", "1e400", "0000-00-00", "+99999-01-01"]),
    *([Decimal("1.5")], [time(1)], [timedelta(1)], [date.max, date.min], [datetime.max], [-(2**63)], [1e300, np.nan]),
)
ODD_TYPES = (
    *(pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("ms", "Asia/Kolkata"), pa.timestamp("us", "No/Zone")),
    *(pa.uint64(), pa.float16(), pa.decimal128(38), pa.decimal256(50), pa.large_string(), pa.string_view()),
)


@pytest.fixture
def check(bench, tmp_path, capfd):
    def run(content, name):
        (tmp_path / name).write_bytes(content)
        with suppress(KalbhavError):
            quantiles = read_submission(tmp_path / name, bench.window_table.head(1))
            assert quantiles.shape == (1, 30, 9)
            assert np.isfinite(quantiles).all()
        assert "panicked" not in capfd.readouterr().err

    return run


def mutated(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at = chance.randrange(len(content) + 1)
        kind = chance.random()
        if kind < 0.6:
            content[at : at + 1] = chance.randbytes(1)
        elif kind < 0.95:
            content[at : at + chance.choice([0, 1, 12])] = chance.choice(SPLICES) * chance.choice([1, 1, 300])
        else:
            del content[at:]
    return bytes(content)


def as_parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file, compression="none")
    return file.getvalue()


@pytest.mark.parametrize("name", ["s.csv", "s.parquet"])
def test_a_mutated_file_is_read_or_refused(check, submission, name):
    rows = submission.head(30)
    content = rows.write_csv().encode() if name == "s.csv" else as_parquet(rows.to_arrow())
    for seed in range(ROUNDS):
        check(mutated(content, random.Random(seed)), name)


def odd_column(chance, rows):
    if chance.random() < 0.5:
        return pa.array(chance.choices(chance.choice(ODD_COLUMNS), k=rows))
    dtype = chance.choice(ODD_TYPES)
    numbers = pa.array(chance.choices([1, 30, 2**31 - 1, -(2**31), None], k=rows), pa.int32())
    return (numbers if dtype == pa.date32() else numbers.cast(pa.int64())).cast(dtype, safe=False)


def test_a_generated_table_of_odd_types_is_read_or_refused(check, submission):
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        table = submission.head(chance.choice([0, 30, 30, 30])).to_arrow()
        name = chance.choice(COLUMNS[:4])
        column = odd_column(chance, len(table))
        if chance.random() < 0.3 and pa.types.is_primitive(column.type):
            with suppress(pa.ArrowNotImplementedError):
                column = column.dictionary_encode()
        table = table.set_column(table.column_names.index(name), name, column)
        check(as_parquet(table.append_column("H", table["h"]) if chance.random() < 0.05 else table), "s.parquet")
