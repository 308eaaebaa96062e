"""The other markets at first sight, and what a farmer should know of the advised one and of the most tempting."""

from math import isnan

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.codes import Caution, Item, Verdict
from kalbhav.advice.comparison import Comparison
from kalbhav.advice.results import Candidate, Plan
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.standing import Standing
from kalbhav.advice.terms import Remarks

_NOT_TEMPTING = (Verdict.NOT_TRADING, Verdict.MARKET_TOO_SMALL, Verdict.UNLIKE_VARIETY, Verdict.PRICE_FROZEN)


def list_candidates(
    futures: Futures, comparison: Comparison, standing: Standing, in_time: np.ndarray
) -> list[Candidate]:
    """`in_time` marks those that the lot can reach on a trading day."""
    terms, quintals = comparison.terms, comparison.quintals
    prices = futures.middle_prices(standing.rows)[:, 0].astype(np.float64)
    nets = quintals * (prices * (1 - standing.commission) - terms.handling)
    nets -= proceeds.freight(standing.km, quintals, terms)
    premiums = prices * (1 - 1 / standing.premium)
    chances = futures.chance_open(standing.rows)[:, 0]
    labels = futures.outlook.series.select("series_id", "market", "variety", "last_price", "last_day")[standing.rows]
    candidates = [
        Candidate(
            **label | {"last_price": round(label["last_price"], 2)},
            km=float(standing.km[index]),
            chance_open=round(float(chances[index]), 2),
            net=round(nets[index]),
            usual_premium=None if isnan(premiums[index]) else round(premiums[index]),
            usual_arrivals=None if isnan(standing.arrivals[index]) else round(float(standing.arrivals[index]), 2),
            most_quintals=float(standing.load[index]),
            ruled_out=standing.ruled_out[index] or (None if in_time[index] else Verdict.NOT_TRADING),
        )
        for index, label in enumerate(labels.iter_rows(named=True))
    ]
    return sorted(candidates, key=lambda candidate: -candidate.net)


def remark_on_candidates(candidates: list[Candidate], plan: Plan, comparison: Comparison, remarks: Remarks) -> None:
    terms, least_premium = comparison.terms, comparison.policy.least_gain * comparison.now.worth
    tempting = [each for each in candidates if each.net > plan.likely_net and each.ruled_out not in _NOT_TEMPTING]
    advised = [each for each in candidates if each.series_id == plan.series_id]
    for each in advised or [each for each in tempting if each.most_quintals == comparison.quintals][:1] or tempting[:1]:
        market, premium = each.market, each.usual_premium or 0
        if advised and not terms.fetches_premium:  # of the day of sale, as on the receipt
            premium = round(
                -sum(line.rupees for line in plan.receipt if line.code is Item.USUAL_PREMIUM) / plan.quintals
            )
        if each.ruled_out is Verdict.TOO_LITTLE_HISTORY:
            remarks.caution(Caution.DEARER_BUT_UNKNOWN, market=market, km=each.km, rupees=round(each.last_price))
        elif premium > least_premium and (advised or not terms.fetches_premium):
            code = Caution.PREMIUM_COUNTED if terms.fetches_premium else Caution.PAYS_A_PREMIUM
            remarks.caution(code, market=market, km=each.km, rupees=premium)
        if each.most_quintals == comparison.quintals:
            continue
        if each.usual_arrivals is not None:
            remarks.caution(Caution.TAKES_LITTLE, market=market, quintals=roughly(each.usual_arrivals))
        elif advised:
            remarks.caution(Caution.SIZE_UNKNOWN, market=market)


def roughly(quintals: float) -> float:
    return float(f"{quintals:.2g}")
