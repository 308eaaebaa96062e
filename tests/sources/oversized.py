"""Small files that would unfold past the limits. Run as a script, it reads them under a cap on memory and time."""

import json
import sys
import time
import zipfile
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import read_file
from tests.sources.reading import HEADER, workbook

MEMORY_CAP = 1_500_000_000
SECONDS_CAP = 30
ROW = "A,B,C,14/03/2024,900"


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def altered_workbook(path, replacements):
    """A real workbook with some parts replaced, each by a list of chunks."""
    with (
        zipfile.ZipFile(workbook(path.parent, {"Rates": [HEADER.split(",")]})) as plain,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as altered,
    ):
        for name in plain.namelist():
            with altered.open(name, "w") as part:
                for chunk in replacements.get(Path(name).stem, [plain.read(name)]):
                    part.write(chunk)


def sheet(rows):
    return [b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"]


def long_parquet(path):
    group = pa.table({"date": pa.nulls(1_000_000, pa.date32()), "price": pa.nulls(1_000_000, pa.int8())})
    with pq.ParquetWriter(path, group.schema) as writer:
        for _ in range(limits.ROWS_IN_MEMORY // len(group) + 1):
            writer.write_table(group)


def text(content):
    return lambda path: path.write_text(content(), encoding="utf-8")


ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
SHARED = b'<row><c t="s"><v>0</v></c></row>'

# Name: how to write it, and what the refusal must say.
FILES = {
    "huge.csv": (lambda path: sparse(path, HEADER.encode(), limits.FILE_BYTES + 1), "20,000 MB"),
    "huge.json": (lambda path: sparse(path, b"[{", limits.DOCUMENT_BYTES + 1), "100 MB"),
    "one-line.csv": (lambda path: sparse(path, HEADER.encode(), 5_000 * limits.MB), "characters in one cell"),
    "wide.csv": (text(lambda: HEADER + ",x" * 300 + f"\n{ROW}"), "256 columns"),
    "very-wide.csv": (text(lambda: f"{HEADER}\n{ROW}" + ",x" * 3_000_000), "256 columns"),
    "long-cell.csv": (text(lambda: f"{HEADER}\n{'A' * 20_000}{ROW}"), "characters in one cell"),
    "headers.csv": (text(lambda: "Date,Rate\nRate,Date\n" * 100_000), "different headers"),
    "deep.json": (text(lambda: "[" * 1_000_000), "nesting"),
    "rather-deep.json": (text(lambda: '{"a":' * 100 + "1" + "}" * 100), "nesting"),
    "long-cell.json": (text(lambda: json.dumps([{"date": "1" * 20_000, "price": 1}])), "characters in one cell"),
    "deep.xml": (text(lambda: "<a>" * 1_000_000), "nesting"),
    "entities.xml": (text(lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e12;</a>'), "DOCTYPE"),
    "deep.xls": (text(lambda: "<table><tr><td>" * 100_000), "nesting"),
    "span.xls": (text(lambda: '<table><tr><td colspan="999999">a'), "256 columns"),
    "spans.xls": (text(lambda: "<table>" + '<tr><td colspan="250">a' * 100_000), "cells"),
    "padded.xlsx": (lambda path: altered_workbook(path, {"sheet1": [b" " * limits.MB] * 501}), "once unpacked"),
    "far-column.xlsx": (
        lambda path: altered_workbook(path, {"sheet1": sheet(b'<row><c r="XFD1048576"><v>1</v></c></row>')}),
        "256 columns",
    ),
    "far-row.xlsx": (
        lambda path: altered_workbook(path, {"sheet1": sheet(b'<row><c r="IV1048576"><v>1</v></c></row>')}),
        "cells",
    ),
    "echo.xlsx": (
        lambda path: altered_workbook(
            path,
            {"sharedStrings": [b"<sst><si><t>", b"a" * 10_000, b"</t></si></sst>"], "sheet1": sheet(SHARED * 500_000)},
        ),
        "once unpacked",
    ),
    "long.parquet": (long_parquet, "30,000,000 rows"),
    "wide.parquet": (lambda path: pl.DataFrame({str(at): [1] for at in range(300)}).write_parquet(path), "256 columns"),
    "far-dates.csv": (text(lambda: f"{HEADER}\nA,B,C,0001-01-01,1\nA,B,C,9999-12-31,1"), "before 1980 or more than"),
}


def main(folder):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))
    refusals = {}
    for name, (write, _) in FILES.items():
        write(folder / name)
        start = time.process_time()
        try:
            read_file(folder / name)
        except KalbhavError as error:
            refusals[name] = str(error)
        print(f"{name}: {time.process_time() - start:.2f} s", file=sys.stderr)
        (folder / name).unlink()
    print(json.dumps(refusals))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
