from pathlib import Path
from typing import Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import (
    SIMULATED_NOTICE,
    AsJson,
    Commodities,
    Markets,
    Origin,
    States,
    Variety,
    home_of,
    print_json,
    printing_aside,
)
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()


@app.command()
def season(
    context: typer.Context,
    market: Markets = None,
    commodity: Commodities = None,
    state: States = None,
    variety: Variety = None,
    origin: Origin = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write every week to a .csv, .xlsx or .parquet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Forecast the next 26 weeks' prices of the crops that are stored, as nine quantiles a week."""
    from kalbhav.answers.season import season_document, unjudged_series
    from kalbhav.cli.season_text import season_text
    from kalbhav.forecasting.forecaster import Forecaster
    from kalbhav.forecasting.home_season import season_of
    from kalbhav.forecasting.season import storable
    from kalbhav.names.staples import STAPLES
    from kalbhav.runtime.settings import load_settings
    from kalbhav.sources.support_prices import load_support_prices
    from kalbhav.tables.writing import check_table_path, write_table

    if out:
        check_table_path(out)
    home = home_of(context)
    settings, support_prices = load_settings(home), load_support_prices(home.support_prices)
    forecaster = Forecaster(home, origin, settings.model, settings.model_settings or None)
    wanted = storable(forecaster.find(market, commodity, state, variety))
    if wanted.is_empty():
        raise KalbhavError(
            f"None of the chosen series is of a crop that is stored for months: {', '.join(STAPLES)}. "
            "`kalbhav forecast` gives any crop's next 30 days."
        )
    with printing_aside():
        outlook = season_of(forecaster, wanted["series_id"].to_list())
    unjudged = unjudged_series(outlook, wanted, forecaster.history.active(wanted["series_id"].to_list()))
    if out:
        write_table(outlook.table(), out)
    if as_json:
        print_json(season_document(outlook, unjudged, support_prices))
    else:
        print(f"{season_text(outlook, unjudged, support_prices, out)}\n\n{credit(outlook.simulated)}")


@app.command("backtest-season")
def backtest_season(
    context: typer.Context,
    first_year: Annotated[int, typer.Option("--from", min=1990, max=2200, help="The first year of origins.")] = 2016,
    last_year: Annotated[int | None, typer.Option("--to", min=1990, max=2200, help="The last of outcomes.")] = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write every lot to a .csv, .xlsx or .parquet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score the season's outlook on the archive's prices, and replay its advice on lots at harvest."""
    import polars as pl

    from kalbhav.archive import Archive
    from kalbhav.backtest.season import replay_season
    from kalbhav.cli.text_table import text_table
    from kalbhav.tables.writing import check_table_path, write_table

    if out:
        check_table_path(out)
    history = Archive(home_of(context)).history()
    replay = replay_season(history, first_year, last_year)
    if out:
        write_table(replay.lots, out)
    document = replay.document()
    if as_json:
        print_json(document | {"simulated": history.simulated})
        return
    titles = {
        "scores": "Weeks 13 to 26: loss over the plain baseline's, and the 80% range's coverage, with 90% intervals",
        "lots": "Lots at harvest. Gains are shares of all the lots' value, after all costs",
        "lots_by_year": "The same by year",
    }
    tables = (
        f"{titles[name]}:\n{text_table(pl.DataFrame(rows, infer_schema_length=None), 3)}"
        for name, rows in document.items()
        if rows
    )
    print("\n\n".join([*[f"{SIMULATED_NOTICE} These figures prove nothing."] * history.simulated, *tables]))
    print(f"\n{credit(history.simulated)}")
