"""What a farmer should know about the forecast behind a piece of advice."""

import numpy as np

from kalbhav.advice.codes import Caution, Default
from kalbhav.advice.policy import Policy
from kalbhav.advice.premium import is_frozen
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks
from kalbhav.history.trading_days import TRADING_DAY_CHANCE
from kalbhav.outlook import BY_ESTIMATE

_STALE_DAYS = 4


def remark_on_outlook(futures: Futures, policy: Policy, remarks: Remarks) -> None:
    outlook = futures.outlook
    if outlook.simulated:
        remarks.caution(Caution.SIMULATED)
    if futures.is_old:
        remarks.caution(Caution.OLD_FORECAST, day=outlook.origin)
    if outlook.evidence_model not in (None, outlook.model):
        remarks.caution(Caution.OTHER_MODELS_CASES, model=outlook.model, evidence_model=outlook.evidence_model)
    least_gain, most_chance = (round(100 * share, 1) for share in (policy.least_gain, policy.most_chance_worse))
    remarks.default(Default.CLEAR_GAIN, percent=least_gain, chance_percent=most_chance)


def remark_on_series(futures: Futures, row: int, remarks: Remarks) -> None:
    series, scenarios = futures.outlook.series.row(row, named=True), futures.scenarios(row)
    market = series["market"]
    if not scenarios.from_cases:
        remarks.caution(Caution.NO_EVIDENCE)
    if series["method"] == BY_ESTIMATE:
        remarks.caution(Caution.ESTIMATED_PRICE)
    if series["retail"]:
        remarks.caution(Caution.RETAIL_MARKET, market=market)
    remark_on_quote(futures, row, remarks)
    if is_frozen(futures.outlook, np.array([row]))[0]:
        remarks.caution(Caution.FROZEN_QUOTE, market=market)
    trading_days = np.flatnonzero(scenarios.chance_open >= TRADING_DAY_CHANCE)
    if not len(trading_days):
        remarks.caution(Caution.NO_REGULAR_DAY, market=market)
    elif trading_days[0]:
        remarks.caution(Caution.MAY_BE_SHUT, market=market, day=futures.today, next_day=futures.day(trading_days[0]))


def remark_on_quote(futures: Futures, row: int, remarks: Remarks) -> None:
    if (age := int(futures.quote_ages[row])) >= _STALE_DAYS:
        remarks.caution(Caution.STALE_QUOTE, market=futures.outlook.series["market"][row], days=age)
