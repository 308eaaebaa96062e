"""The advice for the next 30 days and for the season, as one answer. Every channel asks here."""

from dataclasses import replace
from datetime import date, datetime

from kalbhav.advice.codes import Caution
from kalbhav.advice.lot import Lot
from kalbhav.advice.one_lot import advise
from kalbhav.advice.results import Advice
from kalbhav.advice.season import Holding, SeasonAdvice, advise_season
from kalbhav.advice.season.records import Call
from kalbhav.answers.season import what_lacks
from kalbhav.answers.yardsticks import floor_of
from kalbhav.names.staples import staple_of
from kalbhav.outlook import Outlook
from kalbhav.release import Release
from kalbhav.runtime.horizon import HORIZON, MEDIAN
from kalbhav.season_outlook import SeasonOutlook
from kalbhav.sources.support_prices import SupportPrices


def advise_from_release(
    release: Release, row: int, lot: Lot, holding: Holding, today: date, now: datetime | None = None
) -> Advice:
    return advise_with_season(release.outlook, release.season, release.support_prices, row, lot, holding, today, now)


def advise_with_season(
    outlook: Outlook,
    season: SeasonOutlook | None,
    support_prices: SupportPrices,
    row: int,
    lot: Lot,
    holding: Holding,
    today: date,
    now: datetime | None = None,
) -> Advice:
    """`row` is the daily outlook's. Holding for months is advised only if it beats the best plan within 30 days."""
    series = outlook.series.row(row, named=True)
    advice = advise(outlook, row, holding.without_spent_costs(lot, series["commodity"]), today, now=now)
    if not staple_of(series["commodity"]):
        return advice
    floor = floor_of(support_prices, series, outlook.origin)
    support_price = floor.price if floor else None
    if season is None or (season_row := season.row(series["series_id"])) is None:
        months = SeasonAdvice(Call.CANNOT_JUDGE, lacks=what_lacks(season, series["commodity"]))
    else:
        price = float(outlook.quantiles[row, min((advice.now.day - outlook.origin).days, HORIZON - 1), MEDIAN])
        months = advise_season(season, season_row, lot, price, advice.today, holding, support_price, advice.likely_gain)
    # That longer storage was not judged is now the season's to say, with its reason.
    cautions = [caution for caution in advice.cautions if caution.code is not Caution.KEEPS_LONGER]
    return replace(advice, cautions=cautions, season=replace(months, support_price=support_price))
