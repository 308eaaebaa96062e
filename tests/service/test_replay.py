from datetime import timedelta

import polars as pl

from kalbhav.archive import Archive
from kalbhav.release import overall_record
from kalbhav.runtime.home import Home
from tests.service.replay import replay, series_of, with_rename
from tests.service.served import DAY, season


def test_nights_with_outages_late_reports_and_a_rename_end_like_a_single_import(home, services, toy, tmp_path):
    nights = [DAY - timedelta(days=back) for back in range(9, -1, -1)]
    quotes = (
        season(commodities=1, days=60).filter(~pl.col("date").is_in(nights[2:6])).with_columns(source=pl.lit("file"))
    )
    quotes = with_rename(quotes, nights[6])
    reports = [report for _, report in replay(home, services, quotes, nights[0], DAY)]

    assert [report.outcome for report in reports] == ["published"] * 5 + ["held"] + ["published"] * 4
    assert not any(report.intake.new_markets for report in reports)
    assert "Lasalgaon APMC" in Archive(home).history().series["market"]
    single = Home(tmp_path / "single")
    Archive(single).add(quotes)
    assert series_of(home).equals(series_of(single))
    assert [score.days_ahead for score in overall_record(home)] == [1, 7]
