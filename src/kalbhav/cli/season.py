from pathlib import Path
from typing import Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import AsJson, Origin, State, Variety, home_of, print_json, printing_aside
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()


@app.command()
def season(
    context: typer.Context,
    market: Annotated[str | None, typer.Option(help="A market's name, or part of it.")] = None,
    commodity: Annotated[str | None, typer.Option(help="A crop that is stored for months.")] = None,
    state: State = None,
    variety: Variety = None,
    origin: Origin = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Write every week to a .parquet or .csv.")] = None,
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
