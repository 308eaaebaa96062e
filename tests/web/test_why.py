from dataclasses import replace

import numpy as np
import pytest

from kalbhav.cli import forecast_text
from tests.advice.invented import Market, drifting, outlook_of, wandering
from tests.web.sites import parsed, shown

WHY = "/en/why/home_onion.html"
EVIDENCE = "/api/v1/evidence?market=home&commodity=onion"


def ending_at(*ratios):
    return np.repeat(np.array(ratios, float)[:, None], 30, axis=1)


def with_cases(outlook, **changes):
    return replace(outlook, support=replace(outlook.support, table=replace(outlook.support.table, **changes)))


def test_cases_are_counted_by_the_forecasts_own_band_and_three_are_pictured(serve):
    page = parsed(serve(outlook_of(Market(cases=ending_at(*[1.1] * 6, 1.02, 0.9, 0.9, 0.9)))).get(WHY))
    cases = [shown(case) for case in page.xpath("//figure")]

    assert "In 6 of 10 similar past cases the price rose after a week. Rose: 6. About the same: 1." in shown(page)
    assert [case.split()[3] for case in cases] == ["Up", "Up", "Down"]
    assert all(case.endswith("31 Dec 2019 ₹1 7 Jan 2020") for case in cases)


@pytest.mark.parametrize(
    ("ratios", "heading"),
    [
        ([1.01] * 9 + [0.9], "In 9 of 10 similar past cases the price was about the same"),
        ([1.1] * 5 + [0.9] * 5, "went different ways"),
        ([1.1] * 4 + [1] * 3 + [0.9] * 3, "went different ways"),
    ],
)
def test_a_steady_forecast_is_never_headed_rose_or_fell(serve, ratios, heading):
    answer = parsed(serve(outlook_of(Market(cases=ending_at(*ratios)))).get(WHY)).xpath("//*[@class='answer']")[0]

    assert heading in shown(answer.find("h2"))
    assert shown(answer).endswith("7 Jul Steady")


def test_a_case_has_one_move_on_the_page_in_the_api_and_in_explain(serve):
    path = np.full((1, 30), 1.3)
    path[0, 6] = 0.73
    lead_up = np.array([[1.1] * 10 + [1, np.nan, np.nan, np.nan]], np.float16)
    outlook = with_cases(outlook_of(Market(cases=path)), lead_up=lead_up, last_price=np.float32([1000]))
    client = serve(outlook)

    case = client.get(EVIDENCE).json()["items"][0]

    assert "Down ₹1,000 28 Dec 2019 ₹730 7 Jan 2020" in shown(parsed(client.get(WHY)))
    assert (case["last_day"], case["move"]["day"], case["move"]["direction"]) == ("2019-12-28", "2020-01-07", "down")
    explained = " ".join(forecast_text.cases(outlook.evidence(0), "Onion", 1).split())
    assert "2019-12-28 1,000 2020-01-07 -27.0% Down" in explained


def test_no_day_is_given_on_which_a_case_had_no_price(serve):
    paths = ending_at(1.1, 1.1, 1.1)
    paths[1, 5:8], paths[2, 3:10] = np.nan, np.nan
    lead_up = np.ones((3, 14), np.float16)
    lead_up[0] = np.nan
    client = serve(with_cases(outlook_of(Market(cases=paths)), lead_up=lead_up))

    cases = client.get(EVIDENCE).json()["items"]

    assert [case["last_day"] for case in cases] == [None, "2019-12-31", "2019-12-31"]
    assert [case["move"] and case["move"]["day"] for case in cases] == ["2020-01-07", "2020-01-05", None]
    assert parsed(client.get(WHY)).xpath("//figure") == []


def test_the_page_says_which_crops_its_cases_are_of(serve, client):
    labels = [[name, "Karnataka", "Past", name, "Local"] for name in ("ONION", "Potato", "Rose(Local)")]
    mixed = with_cases(outlook_of(Market(cases=wandering(0, cases=4))), labels=labels, series=np.int32([0, 1, 2, 2]))
    other = serve(mixed)

    assert "this crop: 25%. Of crops like it: 25%. Of other crops: 50%." in shown(parsed(other.get(WHY)))
    assert other.get(EVIDENCE).json()["crops"] == {"same_crop": 0.25, "same_class": 0.25, "other": 0.5}
    assert parsed(other.get(WHY)).xpath("//figcaption//b[starts-with(., 'ONION')]")
    assert "All the cases are of this same crop." in shown(parsed(client.get("/en/why/kolar_onion.html")))


def test_todays_path_is_drawn_at_each_cases_scale(serve):
    rise = np.linspace(0.75, 1, 14)
    outlook = with_cases(outlook_of(Market(cases=drifting(0.01))), lead_up=rise[None].astype(np.float16))
    outlook.recent_prices[0, -14:] = 2000 * rise
    chart = parsed(serve(outlook).get(WHY)).xpath("//figure/svg")[0]

    assert chart.xpath("*[@class='here']/@points") == chart.xpath("*[@class='past']/@points")
