"""Generated and mutated files give sound quotes or a clear refusal. KALBHAV_FUZZ_ROUNDS makes the runs longer."""

import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import polars as pl
import pytest

from kalbhav.quotes import QUOTE_SCHEMA
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import read_file
from kalbhav.tables.user_table import Column, read_table
from tests.sources.reading import PLACE, workbook, written
from tests.sources.test_own_sheets import SAME_TWO_QUOTES

ROUNDS = int(os.environ.get("KALBHAV_FUZZ_ROUNDS", 12))
COLUMNS = [Column("market"), Column("rate", kind="number"), Column("date", kind="date", required=False)]
HEADINGS = ["Crop", "State", "District", "Rate (Rs/kg)", "Min", "Arrivals", "Unit", "Variety", "Month", "Source", ""]
CELLS = [
    *("Banki", "Onion", "14/03/2024", "3/14/24", "2024-03-05T25:00Z", "45356", "Jan-24", "9" * 22),
    *("900", "1,250", "12,5", "1.250", "-1", "1e400", "1e308/g", "0 kg", "5/0 kg", "kg", "²", "١٢"),
    *("NR", "", "", "Total", "Market: Puri", "State:", "Date: 1/2/24", "-do-"),
    *('"', "=1+1", "\x00", "\ufeff", "a\nb", "[", "<a>"),
]
TABLE = [["Date", "Market", "Rate"], ["14/03/2024", "Banki", "1250"], ["15/03/2024", "Puri", "1300"]]


def as_csv(table, _):
    return "\n".join(",".join(row) for row in table).encode()


def records(table):
    return [dict(zip(table[0], row, strict=False)) for row in table[1:]]


def as_json(table, _):
    return json.dumps({"title": "Crop: Onion", "records": records(table)}).encode()


def as_xml(table, _):
    def item(record):
        return "".join("<{0}>{1}</{0}>".format(re.sub(r"\W", "_", key) or "x", cell) for key, cell in record.items())

    return f"<all>{''.join(f'<item>{item(record)}</item>' for record in records(table))}</all>".encode()


def as_html(table, _):
    return ("Rates<table>" + "".join(f"<tr><td>{'<td rowspan=1>'.join(row)}</tr>" for row in table)).encode()


def as_xlsx(table, folder):
    return workbook(folder, {"Rates": table}).read_bytes()


def as_parquet(table, _):
    file = io.BytesIO()
    pl.DataFrame(records(table)).write_parquet(file, compression="uncompressed")
    return file.getvalue()


FORMATS = [as_csv, as_json, as_xml, as_html, as_xlsx, as_parquet]


def generated(chance):
    header = [*TABLE[0], *chance.sample(HEADINGS, chance.randint(0, 4))][chance.choice([0, 0, 0, 1]) :]
    table = [header]
    for _ in range(chance.randint(1, 6)):
        like = chance.choice([*TABLE[1:], *TABLE[1:], header, []])
        width = max(1, len(header) + chance.choice([0, 0, 0, 1, -1, -9]))
        table.append(
            [like[at] if at < len(like) and chance.random() < 0.7 else chance.choice(CELLS) for at in range(width)]
        )
    return table


def mutated(content, chance):
    if content.startswith(b"PK") and chance.random() < 0.8:  # or the checksum stops nearly all
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as plain, zipfile.ZipFile(file, "w") as altered:
            victim = chance.choice(
                [name for name in plain.namelist() if name.startswith("xl/") and "theme" not in name]
            )
            for name in plain.namelist():
                altered.writestr(
                    name, _with_other_values(plain.read(name), chance) if name == victim else plain.read(name)
                )
        return file.getvalue()
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        stop = start + chance.choice([0, 1, 1, 1, 8, 8, 10_000])
        same_length = bytes([chance.randrange(128)]) * (stop - start == 1)
        insert = chance.choice(
            [same_length, same_length, content[start:stop] * 2, chance.choice(CELLS).encode(), b"\xff"]
        )
        content = content[:start] + insert + content[stop:]
    return content


def _with_other_values(xml, chance):
    """Still well-formed, so that it reaches the workbook library."""
    values = [b"", b"0", b"-1", b"4294967296", b"A0", b"ZZ9", b"A1:A0", b"s", b"d", b"e", b"1e999", b"99", b"../x"]
    spot = chance.choice(list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<\n]+', xml)))
    return xml[: spot.start()] + chance.choice(values) + xml[spot.end() :]


def check(folder, content, chance):
    """Whether the file gave quotes. Any failure but a refusal fails the test."""
    path = written(folder, content, "fuzzed")
    with suppress(KalbhavError):
        read_table(path, COLUMNS, chance.choice([None, "text"]))
    try:
        reading = read_file(path, **chance.choice([PLACE, PLACE, {"state": "Odisha"}]))
    except KalbhavError as error:
        assert str(error).isprintable()
        return False
    quotes = reading.quotes
    assert quotes.schema == QUOTE_SCHEMA
    assert not quotes.select("state", "market", "commodity", "date", "unit", "source").null_count().sum_horizontal()[0]
    assert quotes.select(pl.coalesce("modal_price", "arrivals_tonnes").is_finite().fill_null(False).all()).item()
    assert "".join([*reading.notes, *map(str, reading.bad_rows)]).isprintable()
    return True


@pytest.mark.parametrize("encode", FORMATS)
def test_generated_tables_are_read_or_refused(tmp_path, encode):
    chance = random.Random(1)
    assert {check(tmp_path, encode(generated(chance), tmp_path), chance) for _ in range(ROUNDS)} == {True, False}


@pytest.mark.parametrize("encode", FORMATS)
def test_mutated_files_are_read_or_refused(tmp_path, encode):
    chance, content = random.Random(2), encode(TABLE, tmp_path)
    assert False in {check(tmp_path, mutated(content, chance), chance) for _ in range(ROUNDS)}


def test_mutated_sheets_are_read_or_refused(tmp_path):
    chance, sheets = random.Random(3), [text.encode() for text in SAME_TWO_QUOTES.values()]
    assert {check(tmp_path, mutated(chance.choice(sheets), chance), chance) for _ in range(2 * ROUNDS)} == {True, False}
