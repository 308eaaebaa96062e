"""What a forecast's past cases say, by the same days and the same "up, steady, down" as the forecast itself."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Literal, TypeVar, get_args

import numpy as np

from kalbhav.advice.room import pooling
from kalbhav.answers.facts import A_WEEK, STEADY_HIGH, STEADY_LOW, Direction, direction
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.evidence import LEAD_UP_DAYS, Case, Evidence
from kalbhav.evidence.cases import LABEL_COLUMNS
from kalbhav.names.classes import commodity_class
from kalbhav.names.spelling import plain
from kalbhav.runtime.horizon import MEDIAN

Key = TypeVar("Key")
Kinship = Literal["same_crop", "same_class", "other"]

_NEAR_DAYS = 3
_COMMODITY = LABEL_COLUMNS.index("commodity")
_HEADLINES: dict[Direction | None, str] = {
    "up": N_("In {count} of 10 similar past cases the price rose after a week."),
    "steady": N_("In {count} of 10 similar past cases the price was about the same after a week."),
    "down": N_("In {count} of 10 similar past cases the price fell after a week."),
    None: N_("After a week, similar past cases went different ways."),
}


@dataclass(frozen=True, slots=True)
class Outcomes:
    """How the cases had gone by one day."""

    tenths: dict[Direction, int]  # of their calibrated weight
    verdict: Direction | None  # the way of their forecast, if half went that way and no other way ties with it


@dataclass(frozen=True, slots=True)
class Move:
    """From a case's last price to a later one that it really had."""

    day: date
    price: float
    change: float
    direction: Direction


def outcomes(evidence: Evidence, h: int = A_WEEK) -> Outcomes:
    up, down = float(evidence.chance_above(STEADY_HIGH)[h - 1]), float(evidence.chance_below(STEADY_LOW)[h - 1])
    shares: dict[Direction, float] = {"up": up, "steady": max(1 - up - down, 0), "down": down}
    tenths = apportion(shares, 10)
    way = direction(evidence.quantiles()[h - 1, MEDIAN], evidence.last_price)
    is_clear = tenths[way] >= 5 and list(tenths.values()).count(tenths[way]) == 1
    return Outcomes(tenths, way if is_clear else None)


def sign_shares(evidence: Evidence, h: int) -> dict[Direction, float]:
    """The calibrated weight above, at and below the last price, however small the move."""
    up, down = float(evidence.chance_above()[h - 1]), float(evidence.chance_below()[h - 1])
    return {"up": up, "steady": max(1 - up - down, 0), "down": down}


def crop_shares(evidence: Evidence, commodity: str) -> dict[Kinship, float]:
    """The weight on cases of this commodity, of others in its class, and of the rest, by the cases' own labels."""
    kinships = _kinships(evidence, commodity)
    return {kinship: float(evidence.weights[kinships == kinship].sum()) for kinship in get_args(Kinship)}


def last_quote_day(case: Case) -> date | None:
    """The day of the case's last price, or None if that lies before the lead-up that is kept."""
    quoted = np.flatnonzero(~np.isnan(case.prices_before))
    return case.origin - timedelta(days=LEAD_UP_DAYS - int(quoted[-1])) if len(quoted) else None


def move_by(case: Case, h: int = A_WEEK) -> Move | None:
    """To its price on day `h`, or else the nearest within three days, the earlier of two."""
    traded = np.flatnonzero(~np.isnan(case.outcomes)).tolist()
    step = min(traded, key=lambda step: abs(step + 1 - h), default=None)
    if step is None or abs(step + 1 - h) > _NEAR_DAYS:
        return None
    ratio = float(case.outcomes[step])
    return Move(case.origin + timedelta(days=step), case.last_price * ratio, ratio - 1, direction(ratio, 1))


def telling_cases(
    evidence: Evidence, commodity: str, tenths: dict[Direction, int], count: int
) -> list[tuple[Case, date, Move]]:
    """Cases with their first day and their week's move, split as all are: three rises would misstate a split forecast.

    First come those of the same crop, then those whose week is about seven days long, that ended inside the forecast's
    range, and that weigh most. A series gives one where it can, since its next day tells the same story.
    """
    ratios = evidence.outcomes[:, evidence.source_days[A_WEEK - 1]]
    low, high = evidence.quantiles()[A_WEEK - 1, [0, -1]] / evidence.last_price
    quoted = ~np.isnan(evidence.table.lead_up[evidence.cases])
    is_other = _kinships(evidence, commodity) != "same_crop"
    is_long, is_outside = ~quoted[:, -_NEAR_DAYS:].any(axis=1), (ratios < low) | (ratios > high)
    ranked = np.lexsort((-evidence.weights, is_outside, is_long, is_other))
    ranked = ranked[~np.isnan(ratios[ranked]) & quoted[ranked].any(axis=1)]
    ways = np.array([direction(ratio, 1) for ratio in ratios[ranked].tolist()], str)
    cases: list[Case] = []
    for way, wanted in apportion(tenths, count).items():
        indices = evidence.cases[ranked[ways == way]]
        firsts = np.sort(np.unique(evidence.table.series[indices], return_index=True)[1])
        cases += map(evidence.table.__getitem__, list(dict.fromkeys([*indices[firsts], *indices]))[:wanted])
    return [(case, start, move) for case in cases if (start := last_quote_day(case)) and (move := move_by(case))]


def apportion(shares: dict[Key, float] | dict[Key, int], total: int) -> dict[Key, int]:
    return dict(zip(shares, pooling.apportion(total, [float(share) for share in shares.values()]), strict=True))


def headline(language: Language, week: Outcomes) -> str:
    return language.say(_HEADLINES[week.verdict], count=week.tenths[week.verdict or "steady"])


def tally(language: Language, week: Outcomes) -> str:
    return language.say("Rose: {up}. About the same: {steady}. Fell: {down}.", **week.tenths)


def whose_cases(language: Language, shares: dict[Kinship, float]) -> str:
    percents = apportion(shares, 100)
    if not shares["same_class"] and not shares["other"]:
        return language.say("All the cases are of this same crop.")
    return language.say(
        "Cases of this crop: {same_crop}%. Of crops like it: {same_class}%. Of other crops: {other}%.", **percents
    )


def _kinships(evidence: Evidence, commodity: str) -> np.ndarray:
    labels, series = evidence.table.labels, evidence.table.series[evidence.cases].tolist()
    return np.array([_kinship(commodity, labels[each][_COMMODITY]) for each in series])


@cache
def _kinship(commodity: str, other: str) -> Kinship:
    if plain(commodity) == plain(other):
        return "same_crop"
    own_class = commodity_class(commodity)
    return "same_class" if own_class and own_class == commodity_class(other) else "other"
