from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import (
    SIMULATED_NOTICE,
    AsJson,
    Commodities,
    Markets,
    ModelName,
    ModelSettings,
    Origin,
    State,
    States,
    Variety,
    home_of,
    parse_settings,
    print_json,
    printing_aside,
)

if TYPE_CHECKING:
    import polars as pl

    from kalbhav.outlook import Outlook

app = typer.Typer()

_MARKET = "A market's name, or part of it."
_COMMODITY = "A commodity's name, or part of it."


@app.command()
def train(context: typer.Context, model: ModelName = "analog", settings: ModelSettings = None) -> None:
    """Train a model on all the prices in the archive, and keep it."""
    from kalbhav.forecasting.forecaster import Forecaster

    forecaster = Forecaster(home_of(context))
    trained = forecaster.train(model, parse_settings(settings))
    if forecaster.history.simulated:
        print(SIMULATED_NOTICE)
    prices = f"the prices before {trained.origin} of {len(forecaster.history.series):,} series"
    print(
        f"The starter model stays: none trained on {prices} does as well yet."
        if trained.is_starter
        else f"Trained {model} on {prices}."
    )


@app.command()
def forecast(
    context: typer.Context,
    market: Markets = None,
    commodity: Commodities = None,
    state: States = None,
    variety: Variety = None,
    origin: Origin = None,
    model: ModelName = "analog",
    settings: ModelSettings = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write every day to a .csv, .xlsx or .parquet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Forecast the next 30 days' prices, as nine quantiles a day."""
    from kalbhav.answers.documents import forecast_document, skipped_series
    from kalbhav.cli import forecast_text
    from kalbhav.forecasting.forecaster import Forecaster
    from kalbhav.tables.writing import check_table_path, write_table

    if out:
        check_table_path(out)
    forecaster = Forecaster(home_of(context), origin, model, parse_settings(settings))
    wanted = forecaster.find(market, commodity, state, variety)
    outlook = _outlook(forecaster.outlook, wanted)
    if out:
        write_table(outlook.table(), out)
    if as_json:
        print_json(forecast_document(outlook, wanted))
        return
    print(forecast_text.heading(outlook))
    print(f"Wrote {out}: {forecast_text.tally(outlook)}." if out else f"\n{forecast_text.forecasts(outlook)}")
    if skipped := skipped_series(outlook, wanted):
        print(f"\n{forecast_text.skipped(skipped)}")
    print(f"\n{credit(outlook.simulated)}")


@app.command()
def explain(
    context: typer.Context,
    market: Annotated[str, typer.Option(help=_MARKET)],
    commodity: Annotated[str, typer.Option(help=_COMMODITY)],
    state: State = None,
    variety: Variety = None,
    origin: Origin = None,
    model: ModelName = "analog",
    settings: ModelSettings = None,
    cases: Annotated[int, typer.Option(min=1, help="How many cases to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show the past cases that a forecast rests on."""
    from kalbhav.answers.documents import explanation_document
    from kalbhav.cli import forecast_text
    from kalbhav.forecasting.forecaster import Forecaster
    from kalbhav.names.lookup import most_traded

    forecaster = Forecaster(home_of(context), origin, model, parse_settings(settings))
    outlook = _outlook(forecaster.explained, forecaster.find(market, commodity, state, variety))
    row = outlook.series["series_id"].to_list().index(most_traded(outlook.series))
    if as_json:
        print_json(explanation_document(outlook, row))
        return
    print(f"{forecast_text.heading(outlook)}\n\n{forecast_text.one_forecast(outlook, row)}\n")
    print(forecast_text.reasons(outlook, row), end="")
    if evidence := outlook.evidence(row):
        if outlook.case_share < 1:
            print(f"{outlook.evidence_model}'s cases make {outlook.case_share:.0%} of this blend; the rest has none.")
        print(forecast_text.cases(evidence, outlook.series["commodity"][row], cases))
    elif outlook.support is None:
        print(f"{model} has no cases to show. `--model analog` has.")
    else:
        print("A fallback rests on no cases. Import more history for a forecast that does.")
    print(f"\n{credit(outlook.simulated)}")


def _outlook(make: Callable[[list[str]], "Outlook"], wanted: "pl.DataFrame") -> "Outlook":
    from kalbhav.forecasting.choosing import nothing_to_forecast

    with printing_aside():
        outlook = make(wanted["series_id"].to_list())
    if outlook.series.is_empty():
        raise nothing_to_forecast(outlook.origin)
    return outlook
