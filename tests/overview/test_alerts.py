from datetime import timedelta

import pytest

from kalbhav.answers.alerts import QUIET_DAYS, Limits, alerts, unannounced
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from tests.overview.markets import ORIGIN, ending_in, markets, release_of


def told(catalog, limits=None, listings=None):
    return [alert.sentence(Language("en")) for alert in alerts(catalog, listings or catalog.listings, limits)]


def test_sharp_move_across_a_state_is_one_alert_for_all_its_markets(home):
    parts = markets(ending_in(1.3, 10)) + markets(ending_in(0.9, 10), commodity="Wheat")
    catalog = Catalog(release_of(home, parts + markets(ending_in(0.9, 10), commodity="Tomato")))
    assert told(catalog) == [
        "Onion, Karnataka: the price rose 30% in two weeks, to ₹1,299 a quintal. It rose in 7 of 7 markets.",
        "Wheat, Karnataka: the price fell 10% in two weeks, to ₹899 a quintal. It fell in 7 of 7 markets.",
    ]
    assert told(catalog, listings=catalog.crop("tomato").listings) == []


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
    assert told(catalog, {catalog.listings[0].series_id: limits}) == expected


def test_episode_is_announced_once_however_long_it_lasts_and_again_after_a_quiet(home):
    catalog = Catalog(release_of(home, markets(ending_in(1.3, 10))))
    holding, record, sent = alerts(catalog, catalog.listings), {}, []
    last = 30 + QUIET_DAYS
    for day in [0, 0, *range(1, 120)]:
        holds = day <= 30 or day in (last, last + QUIET_DAYS + 1)
        new, record = unannounced(holding if holds else [], record, ORIGIN + timedelta(days=day))
        sent += [day] * len(new)
    assert (sent, record) == ([0, last + QUIET_DAYS + 1], {})
