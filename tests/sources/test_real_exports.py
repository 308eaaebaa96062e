import json

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.archive.price_check import checked_pieces
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import QuoteFile, read_file


def test_every_export_gives_its_expected_figures_or_is_refused(real_data, home):
    folder = real_data / "exports"
    for name, expected in json.loads((folder / "expected.json").read_bytes())["files"].items():
        if expected["refused"]:
            with pytest.raises(KalbhavError, match="no markets"):
                read_file(folder / name)
            continue
        reading = QuoteFile(folder / name, **expected["options"])
        quotes = pl.concat(checked_pieces(reading, Archive(home)))
        priced = quotes.drop_nulls("modal_price")
        dates = (priced if len(priced) else quotes)["date"].cast(str)
        assert reading.bad_count == 0, name
        assert (len(priced), len(quotes) - len(priced)) == (expected["price_rows"], expected["rows_without_price"]), (
            name
        )
        assert (dates.min(), dates.max()) == (expected["min_date"], expected["max_date"]), name
        assert quotes["modal_price"].sum() == pytest.approx(expected["modal_sum"] or 0), name
        assert quotes["arrivals_tonnes"].sum() == pytest.approx(expected["arrivals_sum"] or 0), name
        assert set(quotes["weighted"]) == {"all_type_of_report" in name}, name
        for option in expected["options"]:
            with pytest.raises(KalbhavError, match=f"--{option} NAME"):
                read_file(folder / name)


@pytest.mark.parametrize(
    "name", ["top", "pulses", "karnataka", "national-2026-spring", "national-2026-july", "stored-crops", "winter-2025"]
)
def test_a_price_file_reads_as_it_is_stored_with_no_question(real_data, home, name):
    path = real_data / "prices" / f"{name}.parquet"
    stored = pl.read_parquet(path).filter(pl.coalesce("modal_price", "arrivals_tonnes").is_not_null())
    stored = stored.with_columns(pl.col(pl.String).str.strip_chars())
    assert pl.concat(checked_pieces(QuoteFile(path), Archive(home))).select(stored.columns).equals(stored)


def test_an_import_and_export_keep_the_expected_figures(real_data, kalbhav, tmp_path):
    name = "agmarknet2_daily_weighted_avg_sections.csv"
    expected = json.loads((real_data / "exports" / "expected.json").read_bytes())["files"][name]
    kalbhav("import", real_data / "exports" / name)
    kalbhav("export", "quotes", tmp_path / "quotes.csv")
    prices = read_file(tmp_path / "quotes.csv").quotes["modal_price"]
    assert (prices.count(), prices.sum()) == (expected["price_rows"], expected["modal_sum"])
