import pytest

from kalbhav.answers.credit import credit
from tests.web.sites import client_of

ONION = ("--market", "Kolar", "--commodity", "Onion")
REQUIRED = (
    "Directorate of Marketing and Inspection",
    "https://data.gov.in",
    "Government Open Data License",
    "open-meteo",
)


def test_the_credit_names_provider_source_licence_and_weather_but_not_for_simulated_prices():
    assert all(part in credit(simulated=False) for part in REQUIRED)
    assert not any(part in credit(simulated=True) for part in REQUIRED)


@pytest.mark.parametrize("command", [("forecast",), ("explain",), ("advise", "--quintals", "5")], ids=lambda c: c[0])
def test_commands_that_show_prices_give_the_credit(stocked, kalbhav, toy, command):
    arguments = (*command, *ONION, "--model", "tests.service.toy_models:Toy", "--origin", "2024-06-11")
    assert credit(simulated=False) in kalbhav(*arguments).out
    assert kalbhav(*arguments, "--json").json["credit"] == credit(simulated=False)


def test_exports_and_the_api_give_the_credit(stocked, kalbhav, tmp_path):
    assert credit(simulated=False) in kalbhav("export", "series", tmp_path / "series.csv").out
    kalbhav("daily", "--no-fetch")
    assert client_of(stocked).get("/api/v1/markets").json()["release"]["credit"] == credit(simulated=False)
