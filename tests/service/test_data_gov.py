import logging
import time
import traceback
from datetime import timedelta

import polars as pl
import pytest

from kalbhav.runtime.settings import Settings
from kalbhav.sources.services import caller, data_gov
from kalbhav.sources.services.caller import ATTEMPTS, Refused, ServiceError
from kalbhav.sources.services.data_gov import DataGov
from kalbhav.sources.services.selection import Names, Selection
from tests.service.loopback import CUT, DROP, HANG
from tests.service.played_data_gov import KEY
from tests.service.served import DAY, NEXT_DAY, day_of_rows, same_rows

EMPTY_PAGE = (200, {"status": "ok", "total": 63, "count": 0, "records": []})
PASSING_FAULTS = {
    "429": (429, {"error": "Rate limit exceeded"}),
    "502": (502, "<html>Bad Gateway</html>"),
    "503": (503, ""),
    "504": (504, "Gateway Timeout"),
    "not JSON": (200, "<html>Under maintenance</html>"),
    "no records": (200, {"message": "Resource lists"}),
    "empty page": EMPTY_PAGE,
    "empty page with no total": (200, {"status": "ok", "total": 0, "count": 0, "records": []}),
    "hang": HANG,
    "dropped": DROP,
    "cut": CUT,
}


@pytest.fixture
def played(services, tonight):
    tonight(NEXT_DAY)
    services.data_gov.quotes = pl.concat(day_of_rows(DAY + timedelta(days=step)) for step in (-1, 0, 1))
    return services.data_gov


@pytest.fixture
def small_window(played, monkeypatch):
    def shrink(rows):
        monkeypatch.setattr(data_gov, "PAGE_ROWS", rows)
        played.window = played.page_rows = rows

    return shrink


def read(day=DAY, states=(), commodities=(), **settings):
    with DataGov(Settings(**settings), Selection(Names(states), Names(commodities))) as client:
        return client.read_day(day)


def assert_whole(found, expected):
    assert found.shortfall is None
    assert same_rows(found.quotes, expected)


@pytest.mark.parametrize("day", [DAY, NEXT_DAY], ids=["history", "today"])
@pytest.mark.parametrize(
    ("sorting", "page_rows"),
    [("works", 10_000), ("works", 10), ("ignored", 10), ("error", 25), ("first field only", 25)],
)
def test_every_row_comes_whatever_the_paging_and_order(played, day, sorting, page_rows):
    played.sorting, played.page_rows = sorting, page_rows
    assert_whole(read(day), day_of_rows(day))


@pytest.mark.parametrize("page_rows", [2, 3, 4, 5])
def test_duplicates_on_a_page_edge_come_neither_once_nor_thrice(played, page_rows):
    played.page_rows = page_rows
    assert_whole(read(states=("Odisha",)), day_of_rows(states=["Odisha"]))


def test_sorted_pages_need_no_splitting(played, services):
    played.page_rows = 10
    read()
    assert [int(call.query["offset"]) for call in services.requests] == list(range(0, 55, 9))


@pytest.mark.parametrize("window", [40, 12], ids=["by state", "by district and commodity too"])
def test_today_is_split_to_fit_the_window(small_window, window):
    small_window(window)
    assert_whole(read(NEXT_DAY), day_of_rows(NEXT_DAY))


def test_a_window_smaller_than_expected_is_an_error_not_an_empty_day(played):
    played.window = 20
    with pytest.raises(ServiceError, match="Result window is too large"):
        read(NEXT_DAY)


def test_splitting_stops_where_the_filters_are_ignored(played, small_window, services):
    small_window(20)
    played.ignored_filters = {"state.keyword", "district", "commodity"}
    assert "43 of the 63 rows" in read(NEXT_DAY).shortfall
    assert len(services.requests) < 20


@pytest.mark.parametrize("ignored", ["State", "Arrival_Date"])
def test_rows_outside_the_request_are_dropped_when_a_filter_is_ignored(played, ignored):
    played.ignored_filters = {ignored}
    assert_whole(read(states=("Odisha", "Keralam")), day_of_rows(states=["Odisha", "Keralam"]))


def test_the_whole_history_is_not_paged_when_the_date_is_ignored(played, services, monkeypatch):
    monkeypatch.setattr(data_gov, "_MAX_DAY_ROWS", 100)
    played.ignored_filters, played.page_rows = {"Arrival_Date"}, 10
    with pytest.raises(Refused, match="ignoring the date filter"):
        read()
    assert len(services.requests) == 1


def test_matching_by_word_brings_no_other_commodity_and_no_row_twice(played):
    rows = day_of_rows(NEXT_DAY)
    assert_whole(read(NEXT_DAY, commodities=("Onion",)), rows.filter(commodity="Onion"))
    both = ("Onion", "Onion Green")
    assert_whole(read(NEXT_DAY, commodities=both), rows.filter(pl.col("commodity").is_in(both)))


def test_yesterdays_rows_in_the_today_resource_are_not_taken_for_today(played):
    played.today_resource_day = DAY
    assert read(NEXT_DAY).quotes.is_empty()


def test_prices_as_text_are_read_and_rows_without_a_price_are_counted(played):
    played.prices_as_text = True
    paddy = pl.col("commodity") == "Paddy(Common)"
    played.quotes = day_of_rows().with_columns(modal_price=pl.when(~paddy).then("modal_price").otherwise(float("nan")))
    found = read()
    assert_whole(found, day_of_rows().filter(~paddy))
    assert found.unreadable == 9


def test_rows_that_never_come_make_the_day_partial(played):
    played.withheld = (pl.col("market") == "Odisha Yard 1") & (pl.col("commodity") == "Tomato")
    found = read()
    assert found.shortfall == "2 of the 63 rows stated could not be had"
    assert same_rows(found.quotes, day_of_rows().filter(~played.withheld))


def test_a_day_without_trade_is_empty_and_whole(played):
    assert_whole(read(DAY - timedelta(days=5)), day_of_rows().clear())


@pytest.mark.parametrize("fault", PASSING_FAULTS.values(), ids=PASSING_FAULTS)
def test_a_fault_in_mid_query_is_retried_and_loses_nothing(played, services, fault):
    played.page_rows = 30
    services.script["data_gov"] += [None, fault, fault]
    assert_whole(read(timeout_seconds=0.5 if fault == HANG else 20), day_of_rows())


def test_retries_are_bounded(played, services):
    services.down["data_gov"] = PASSING_FAULTS["503"]
    with pytest.raises(ServiceError, match="failed 5 times in a row, last with status 503"):
        read()
    assert len(services.requests) == ATTEMPTS


def test_calls_are_paused_and_a_throttled_one_waits_longer(played, services, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setenv("KALBHAV_PAUSE_FACTOR", "1")
    services.script["data_gov"] += [PASSING_FAULTS["429"]]
    read()
    assert waits[:2] == [0, 30]
    assert 0.5 < waits[2] <= 1


def test_a_reply_without_end_is_cut_off(played, monkeypatch):
    monkeypatch.setattr(caller, "_MAX_REPLY_BYTES", 1000)
    with pytest.raises(ServiceError, match="would not end"):
        read()


def test_an_unknown_key_is_final_and_says_how_to_get_one(played, services, monkeypatch):
    monkeypatch.setenv("KALBHAV_DATA_GOV_KEY", "mistyped")
    with pytest.raises(Refused, match=r"does not accept the key\. Register at"):
        read()
    assert len(services.requests) == 1


def test_a_key_lost_on_the_way_is_final(played, services):
    services.down["data_gov"] = (400, {"error": "Authorization field missing"})
    with pytest.raises(Refused, match="does not accept the key"):
        read()


def test_without_a_key_nothing_is_asked(played, services, monkeypatch):
    monkeypatch.delenv("KALBHAV_DATA_GOV_KEY")
    with pytest.raises(Refused, match="needs a key"):
        read()
    assert not services.requests


def test_the_user_agent_is_the_products_name(played, services):
    read()
    assert services.requests[0].user_agent.startswith("kalbhav/")


@pytest.mark.parametrize(
    "fault",
    [DROP, (403, f"Denied: /resource?api-key={KEY}"), (200, {"status": "error", "message": f"bad query {KEY}"})],
    ids=["connection", "refusal that repeats the URL", "error that repeats the key"],
)
def test_the_key_reaches_no_error_and_no_log(played, services, caplog, fault):
    caplog.set_level(logging.DEBUG)
    read()
    services.down["data_gov"] = fault
    with pytest.raises(ServiceError) as failure:
        read()
    assert "api-key=***" in caplog.text
    logged = [repr(vars(record)) for record in caplog.records]
    assert KEY not in "".join([*logged, *traceback.format_exception(failure.value)])


@pytest.mark.parametrize("errors", [1, 2])
def test_a_passing_search_error_does_not_end_sorting(played, services, errors):
    services.script["data_gov"] += [(200, {"status": "error", "message": "Shard failure"})] * errors
    with DataGov(Settings(), Selection()) as client:
        for _ in range(2):
            assert_whole(client.read_day(DAY), day_of_rows())
    assert ["sort[State]" in call.query for call in services.requests][errors:] == [errors == 1, True]
