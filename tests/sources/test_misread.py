"""The small files in real layouts that the first release misread."""

import json
import warnings
from datetime import date

import pandas as pd
import polars as pl
import pytest

import kalbhav as library
from kalbhav.archive import Archive
from kalbhav.runtime.home import Home

REFUSALS = {
    "blend_1.csv": "'Branch'",
    "monthly.csv": "monthly",
    "currency_column.csv": "'USD'",
    "date_1.csv": "yy-mm-dd",
}


def figures(archive):
    quotes = archive.quotes().collect()
    pieces = quotes.filter(unit="piece")
    return {
        "rows": len(quotes),
        "first_date": str(quotes["date"].min()),
        "last_date": str(quotes["date"].max()),
        "modal_sum_rs_per_quintal": quotes.filter(unit="quintal")["modal_price"].sum(),
        "arrivals_tonnes": pytest.approx(quotes["arrivals_tonnes"].sum()),
        "markets": sorted(set(quotes["market"])),
        "states": sorted(set(quotes["state"])),
        "per_piece_rows": len(pieces),
        "coconut_rs_per_piece": pieces["modal_price"].max(),
        "series": archive.summary()["series"],
    }


def test_each_file_gives_its_right_result(real_data, kalbhav, tmp_path):
    folder, wrong = real_data / "misread", {}
    cases = json.loads((folder / "expected.json").read_bytes())
    for name, case in cases.items():
        if "command" in case:
            continue
        result = kalbhav(
            "--home", tmp_path / name, "import", folder / name, *case["options"], expect=int(name in REFUSALS)
        )
        if name in REFUSALS:
            assert REFUSALS[name] in result.err
            continue
        found = figures(Archive(Home(tmp_path / name)))
        if any(found[figure] != right for figure, right in case["right"].items() if figure != "note"):
            wrong[name] = f"{found} {result.out}"
    assert wrong == {}


def test_each_frame_gives_its_right_result(real_data):
    def last(name, **keywords):
        table = library.forecast(pd.read_csv(real_data / "misread" / name), model="last_value", **keywords)
        first = pl.from_pandas(table).sort("ts").row(0, named=True)
        return table["series_id"].nunique(), first["ts"].date(), first["q0.5"]

    names = {"state": "Karnataka", "commodity": "Onion", "market": "Belapura"}
    with warnings.catch_warnings(action="error"):
        assert last("frame_ids.csv", **names) == last("frame_ds_y.csv", **names) == (1, date(2025, 3, 19), 1480)
        assert last("frame_origin_zone.csv", origin="2025-03-15T18:30:00+00:00", **names)[1:] == (
            date(2025, 3, 16),
            1450,
        )
        assert last("frame_per_kg.csv", unit="kg")[0] == 2
    with pytest.warns(UserWarning) as caught:
        last("frame_per_kg.csv")
    assert 'unit="kg"' in str(caught[0].message)
    assert "Onion at Belapura" in str(caught[1].message)
