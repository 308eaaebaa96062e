from datetime import date

import polars as pl

from kalbhav.archive.identity import identify, merge_names, names_in
from kalbhav.names.aliases import shipped_aliases
from kalbhav.quotes import FILE, as_quotes
from tests.archive.made_up import cleaned


def test_julys_markets_join_their_spring_history(real_data):
    files = [real_data / "prices" / f"national-2026-{season}.parquet" for season in ("spring", "july")]
    names = merge_names([names_in(as_quotes(pl.read_parquet(file), FILE)) for file in files])
    names = identify(names, shipped_aliases())
    spring, july = (
        names.filter(condition) for condition in (pl.col("first").dt.month() < 7, pl.col("last").dt.month() == 7)
    )
    joined = july.join(spring, on="series_id", how="semi")
    assert joined.select("state", "market").n_unique() >= 2050
    assert {"Ahilyanagar APMC", "Mysuru APMC", "Hubballi APMC", "APMC Hubballi"} <= set(joined["market_label"])
    for town, yards in (("Lasalgaon", 3), ("Punalur", 2)):
        assert names.filter(pl.col("market").str.contains(town))["market_key"].n_unique() == yards


def test_the_onion_spike_of_2019_survives(real_data):
    season = pl.col("date").is_between(date(2019, 5, 1), date(2020, 1, 31))
    quotes = pl.scan_parquet(real_data / "prices" / "top.parquet").filter(season, commodity="Onion").collect()
    result = cleaned(as_quotes(quotes, FILE))
    dear = pl.col("modal_price").is_between(6000, 20_000) & (pl.col("date") >= date(2019, 11, 1))
    assert len(quotes.filter(dear)) > 1000
    assert len(result.flagged.filter(dear)) <= 5
