import pytest

from kalbhav.runtime.settings import Settings
from kalbhav.sources.services import agmarknet
from kalbhav.sources.services.agmarknet import Agmarknet
from kalbhav.sources.services.caller import Refused, ServiceError
from kalbhav.sources.services.selection import Names, Selection
from tests.service.played_agmarknet import CAPTCHA, LOGIN, dashboard_row
from tests.service.served import DAY, NEXT_DAY

NO_DATA = (200, {"status": False, "message": "No data found", "data": "none"})


@pytest.fixture
def played(services, monkeypatch):
    monkeypatch.setattr(agmarknet, "PAGE_ROWS", 4)
    services.agmarknet.days[DAY] = [dashboard_row(number) for number in range(10)]
    return services.agmarknet


def read(day=DAY, states=(), commodities=()):
    with Agmarknet(Settings(), Selection(Names(states), Names(commodities))) as client:
        return client.read_day(day)


def assert_all_ten(found):
    assert found.shortfall is None
    figures = sorted(found.quotes.select("modal_price", "arrivals_tonnes").rows())
    assert figures == [(1500.5 + number, number + 0.25) for number in range(10)]


@pytest.mark.parametrize("status", [True, "success"])
def test_pages_are_turned_in_the_body_and_prices_are_marked_as_weighted(played, status):
    played.status = status
    found = read()
    assert_all_ten(found)
    assert found.quotes.select("date", "weighted", "variety", "source").unique().rows() == [
        (DAY, True, None, "agmarknet")
    ]


def test_silent_markets_are_no_observations(played):
    played.days[DAY] += [dashboard_row(20, status="Not Reported Markets", modal_price_wt="0", arrival_qty=None)]
    assert_all_ten(read())


def test_units_are_kept_and_only_tonnes_count_as_arrivals(played):
    played.days[DAY] = [
        dashboard_row(1, unit_name_price="Rs./Bundle", unit_name_arrival="Bundle"),
        dashboard_row(2, unit_name_price="Rs./Unit", unit_name_arrival="Nos"),
        dashboard_row(3, modal_price_wt="-"),
        dashboard_row(4, unit_name_price="Rs./Crate"),
        dashboard_row(5, modal_price_wt=None, arrival_qty="NR"),
    ]
    found = read()
    assert found.quotes.select("unit", "modal_price", "arrivals_tonnes").rows() == [
        ("bundle", 1501.5, None),
        ("piece", 1502.5, None),
        ("quintal", None, 3.25),
        ("quintal", None, 4.25),
    ]
    assert found.unreadable == 1


def test_a_day_with_nothing_is_empty(played):
    found = read(NEXT_DAY)
    assert found.quotes.is_empty()
    assert found.shortfall is None


@pytest.mark.parametrize("ignores_filters", [False, True])
def test_only_the_selected_state_and_commodity_come(played, services, ignores_filters):
    played.ignores_filters = ignores_filters
    played.days[DAY] += [dashboard_row(20, state_name="Odisha"), dashboard_row(21, cmdt_name="Tomato")]
    assert_all_ten(read(states=("karnataka",), commodities=("onion",)))
    assert services.requests[-1].body["state"] == [16]
    assert services.requests[-1].body["commodity"] == [23]


def test_a_name_that_it_does_not_list_never_becomes_all(played):
    with pytest.raises(Refused, match="lists none of Onoin"):
        read(commodities=("Onoin",))


def test_rows_lost_between_pages_are_read_again(played):
    played.shuffled_calls = 3
    assert_all_ten(read())


def test_pages_that_never_add_up_make_the_day_partial(played, services):
    paging = {"total_count": 3, "total_pages": 1}
    services.down["agmarknet"] = (200, {"status": True, "data": {"records": [dashboard_row(1)]}, "pagination": paging})
    assert read().shortfall == "2 of the 3 rows stated could not be had"


def test_records_with_other_names_make_the_day_partial(played):
    played.days[DAY] = [dashboard_row(1, status=None)]
    assert read().shortfall == "its rows could not be read"


@pytest.mark.parametrize("fault", [(429, "<html>Slow down</html>"), (500, ""), NO_DATA, (200, {"status": True})])
def test_a_fault_on_a_later_page_is_retried(played, services, fault):
    services.script["agmarknet"] += [None, fault]
    assert_all_ten(read())


@pytest.mark.parametrize("closed", [CAPTCHA, LOGIN], ids=["captcha", "login"])
def test_a_closed_endpoint_is_asked_once_and_nothing_else_is_tried(played, services, closed):
    services.down["agmarknet"] = closed
    with pytest.raises(Refused, match="closed its open endpoint"):
        read()
    assert [request.path for request in services.requests] == ["dashboard-data/"]


def test_a_failing_status_is_a_fault_and_no_empty_day(played, services):
    services.down["agmarknet"] = (200, {"status": False, "message": "Database error"})
    with pytest.raises(ServiceError, match="Database error"):
        read()


def test_a_404_is_an_empty_day_if_it_says_so_and_else_a_fault_of_that_day(played, services):
    services.script["agmarknet"] += [(404, NO_DATA[1]), (404, "<html>Not found</html>")]
    found = read()
    assert (len(found.quotes), found.shortfall) == (0, None)
    with pytest.raises(ServiceError) as fault:
        read()
    assert not isinstance(fault.value, Refused)


@pytest.mark.parametrize(("position", "calls"), [(1, 3), (10, 5)], ids=["on one page", "on two"])
def test_a_row_that_the_service_repeats_leaves_the_day_whole(played, services, position, calls):
    played.days[DAY].insert(position, dashboard_row(0))
    assert_all_ten(read())
    assert len(services.requests) == calls


def test_an_unknown_status_or_unit_is_named(played):
    played.days[DAY] = [
        dashboard_row(1, unit_name_arrival="Tonne"),
        dashboard_row(2, unit_name_arrival="Truck"),
        dashboard_row(3, status="Provisional"),
        dashboard_row(4, status="Not Reported Markets"),
    ]
    found = read()
    assert found.quotes["arrivals_tonnes"].to_list() == [1.25, None]
    assert found.unknown == {"the status 'Provisional'": 1, "the arrival unit 'Truck'": 1}
