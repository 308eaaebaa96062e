from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from kalbhav.answers.alerts import QUIET_DAYS, Limits, across_state, alerts, unannounced
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.regional import regional
from kalbhav.evidence.reasons import Reason
from tests.overview.markets import FLAT, ORIGIN, ending_in, forecast, markets, release_of


def told(catalog, listings=None, **limits):
    watched = [(listing, Limits(**limits)) for listing in listings or catalog.listings]
    return [alert.sentence(Language("en")) for alert in alerts(catalog, watched)]


def test_sharp_move_across_a_state_is_one_alert_for_all_its_markets(home):
    parts = markets(ending_in(1.3, 10)) + markets(ending_in(0.9, 10), commodity="Wheat")
    catalog = Catalog(release_of(home, parts + markets(ending_in(0.9, 10), commodity="Tomato")))
    assert told(catalog) == [
        "Onion, Karnataka: the price rose 30% in two weeks, to ₹1,299 a quintal. It rose in 7 of 7 markets.",
        "Wheat, Karnataka: the price fell 10% in two weeks, to ₹899 a quintal. It fell in 7 of 7 markets.",
    ]
    assert told(catalog, listings=catalog.crop("tomato").listings) == []


def expecting(low, high, path=FLAT):
    """Onion in Karnataka, with quantiles that run evenly between two multiples of its price."""
    prices = regional(forecast(markets(path))[1], "onion", "Karnataka")
    return replace(prices, quantiles=prices.price * np.tile(np.linspace(low, high, 9), (30, 1)))


def test_likely_move_is_told_in_tenths_with_a_reason_that_backs_it():
    reasons = [Reason("own_level", 0.1, -0.2), Reason("season", -0.1, -0.1, 5, 6), Reason("state_week", 0.05, 0.09)]
    (rise,) = across_state(expecting(0.9, 1.7), reasons)
    assert rise.sentence(Language("en")) == (
        "Onion, Karnataka: 8 chances in 10 of a rise of 20% or more within two weeks, from ₹999 a quintal. "
        "Karnataka: the past week's average price was 9% above that of the week before."
    )
    (fall,) = across_state(expecting(0.53, 1.33), reasons[:1])
    assert fall.sentence(Language("en")) == (
        "Onion, Karnataka: 5 chances in 10 of a fall of 17% or more within two weeks, from ₹999 a quintal. "
        "This rests on the forecasts of 7 markets."
    )
    assert across_state(expecting(0.8, 1.2)) == []


@pytest.mark.parametrize(("comes_on", "expected"), [(0, [0]), (14, [0]), (15, [0, 15])])
def test_likely_move_and_its_coming_are_one_episode_within_the_warnings_two_weeks(comes_on, expected):
    likely, come = across_state(expecting(0.9, 1.7)), across_state(expecting(0.9, 1.7, ending_in(1.3, 10)))
    assert ["rose 30%" in alert.sentence(Language("en")) for alert in come] == [True]
    record, sent = {}, []
    for day in range(60):
        new, record = unannounced(come if comes_on <= day < 40 else likely, record, ORIGIN + timedelta(days=day))
        sent += [day] * len(new)
    assert sent == expected


def test_move_of_a_few_markets_is_no_alert(home):
    assert told(Catalog(release_of(home, markets(ending_in(2, 10))[:3] + markets()[3:]))) == []


@pytest.mark.parametrize(
    ("limits", "side"),
    [
        (Limits(above=790), "above your price of ₹790"),
        (Limits(below=801), "below your price of ₹801"),
        (Limits(800, 800), None),
    ],
)
def test_operators_price_warns_once_passed(home, limits, side):
    catalog = Catalog(release_of(home, markets()))
    expected = [f"Onion, Town0: ₹800 per quintal on 3 Mar, {side}."] if side else []
    assert told(catalog, catalog.listings[:1], **limits._asdict()) == expected


def test_episode_is_announced_once_however_long_it_lasts_and_again_after_a_quiet(home):
    catalog = Catalog(release_of(home, markets(ending_in(1.3, 10))))
    holding, record, sent = alerts(catalog, [(catalog.listings[0], Limits())]), {}, []
    last = 30 + QUIET_DAYS
    for day in [0, 0, *range(1, 120)]:
        holds = day <= 30 or day in (last, last + QUIET_DAYS + 1)
        new, record = unannounced(holding if holds else [], record, ORIGIN + timedelta(days=day))
        sent += [day] * len(new)
    assert (sent, record) == ([0, last + QUIET_DAYS + 1], {})
