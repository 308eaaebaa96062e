from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.reasons import reason_sentence, reasons_of
from kalbhav.evidence.reasons import Influence
from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.reasons import with_reasons
from kalbhav.history import History
from kalbhav.history.odd_quotes import odd_jumps
from kalbhav.models import CaseModel, create_model
from kalbhav.release import live_release
from kalbhav.service.publishing import publish
from tests.advice.invented import MONDAY
from tests.invented import simulated_rows
from tests.web.sites import client_of, parsed, shown

DAYS = 2300


class Swayed(CaseModel):
    """It says that each kind of input moves every series by a given amount."""

    def __init__(self, **effects):
        self.effects = dict.fromkeys(Influence.__args__, 0) | effects

    def support(self, history, series):
        raise NotImplementedError

    def influences(self, history, series):
        return {kind: np.full(len(series), effect) for kind, effect in self.effects.items()}


def flat(markets=5):
    return np.full((markets, DAYS), 2000.0)


def explained(prices, states=None, tonnes=None, **effects):
    """The last price as the forecast, with the reasons of a model that is swayed by so much."""
    market, day = np.indices(prices.shape).reshape(2, -1)
    rows = pl.DataFrame(
        {
            "market": [f"M{number}" for number in market],
            "state": np.array(states or ["Karnataka"] * len(prices))[market],
            "ts": np.datetime64(MONDAY - timedelta(DAYS)) + day,
            "target": prices.ravel(),
            "arrivals_tonnes": np.ones(prices.size) if tonnes is None else tonnes.ravel(),
        }
    ).with_columns(series_id="market", district=pl.lit("D"), commodity=pl.lit("Onion"))
    history = History.from_frame(rows, MONDAY)
    outlook = replace(make_outlook("last_value", create_model("last_value"), history), case_share=1.0)
    return with_reasons(outlook, Swayed(**effects), history)


def told(outlook, row=0):
    return [reason_sentence(Language("en"), reason, "Karnataka") for reason in reasons_of(outlook, row)]


def test_a_fact_is_a_reason_only_if_the_model_goes_by_it_and_in_its_way():
    prices = flat()
    prices[:, -7:] *= 1.09

    assert told(explained(prices, state=0.03)) == [
        "Karnataka: the past week's average price was 9% above that of the week before."
    ]
    assert told(explained(prices, state=0.001)) == told(explained(prices, state=-0.03)) == []
    assert told(explained(flat(), state=0.03, own=0.03, season=0.03, long_run=0.03, arrivals=0.03)) == []
    assert told(explained(prices[:2], state=0.03)) == []


def test_what_backs_a_move_comes_first_and_what_only_opposes_it_is_not_told():
    prices, tonnes = flat(), np.ones((5, DAYS))
    prices[:, -7:], tonnes[:, -7:] = 2200, 2

    def codes_of_a_fall(**effects):
        outlook = explained(prices, tonnes=tonnes, **effects)
        return [reason.code for reason in reasons_of(replace(outlook, quantiles=outlook.quantiles * 0.95), 0)]

    assert codes_of_a_fall(state=0.03, arrivals=-0.01) == ["arrivals", "state_week"]
    assert codes_of_a_fall(state=0.03) == []


def test_the_nation_is_told_apart_from_the_state():
    prices = flat(9)
    prices[3:, -14:] *= 0.8
    outlook = explained(prices, ["Karnataka"] * 3 + ["Odisha"] * 6, state=-0.02, nation=-0.02)

    assert told(outlook) == ["All India: prices fell 15% in the past four weeks."]  # five of seven fell by 20%


def test_the_three_strongest_reach_the_page_and_the_api_through_a_release(home):
    prices, tonnes = flat(), np.ones((5, DAYS))
    for year in range(1, 7):
        then = DAYS - round(365.25 * year)
        prices[:, then + 14 : then + 40] *= 0.9 if year == 4 else 1.2
    prices[0, -7:] *= 0.8
    tonnes[0, -7:] = 1.5
    outlook = explained(prices, tonnes=tonnes, gap=0.02, season=0.04, arrivals=-0.03, long_run=0.01)
    publish(home, outlook)
    client, expected = (
        client_of(home),
        [
            "Karnataka: prices rose at this season in 5 of 6 earlier years.",
            "Arrivals here in the past week were 50% above the usual.",
            "Against the state's other markets, this one is 20% cheaper than it usually is.",
        ],
    )

    assert told(outlook) == told(live_release(home).outlook) == expected
    assert [reason["text"] for reason in client.get("/api/v1/evidence?series_id=M0").json()["reasons"]] == expected
    listing = client.app.state.context.served().catalog.series("M0")
    assert f"{expected[1]} Lowers the forecast" in shown(parsed(client.get(f"/en/why/{listing.slug}.html")))


@pytest.mark.parametrize(
    ("quotes", "likely", "jump"),
    [
        ([100, 102, np.nan, 98, 50, np.nan], 95, -0.5),
        ([100, 102, 98, 200], 110, 1),
        ([100, 102, 98, 50], 52, np.nan),  # the forecast believes it
        ([100, 100, 100, 50, 50], 95, np.nan),  # it is not alone
        ([100, 100, 100, 92], 100, np.nan),
        ([80, 104, 105, 70, 100, 84], 95, np.nan),  # the market is always so
        ([100, 50], 95, np.nan),  # either could be the odd one
    ],
)
def test_an_odd_quote_stands_alone_and_is_taken_back(quotes, likely, jump):
    np.testing.assert_allclose(odd_jumps(np.array([quotes], float), np.array([likely])), [jump])


def test_analog_puts_the_return_of_an_odd_quote_down_to_the_series_own_prices():
    rows = simulated_rows(markets=6, commodities=1, days=400)
    model = create_model("analog", {"cases": 3000, "networks": 2})
    model.fit(History.from_frame(rows))
    odd = rows.filter(pl.col("ts") == pl.col("ts").max()).row(0, named=True)
    is_odd = (pl.col("series_id") == odd["series_id"]) & (pl.col("ts") == odd["ts"])

    def effects(factor):
        history = History.from_frame(rows.with_columns(pl.col("target") * pl.when(is_odd).then(factor).otherwise(1)))
        return {kind: effect[0] for kind, effect in model.influences(history, [odd["series_id"]]).items()}

    low, high = effects(0.75), effects(1.33)

    assert low["own"] + low["gap"] > 0.03
    assert high["own"] + high["gap"] < -0.03
    assert abs(low["season"] - high["season"]) < 0.03
