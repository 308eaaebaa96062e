import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kalbhav.cli.common import (
    ArrivalUnit,
    DateOrder,
    FileDate,
    Ignored,
    NamedColumns,
    Sheet,
    TrustPrices,
    Unit,
    home_of,
)

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

_CASES_SHOWN = 5
_QUINTALS = 10
_MARKETS_WATCHED = 3


@app.command()
def demo(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(help="Price files. With none, prices are simulated.")] = None,
    state: Annotated[str | None, typer.Option(help="The state, for files that do not say it.")] = None,
    commodity: Annotated[str | None, typer.Option(help="The commodity, for files that do not say it.")] = None,
    market: Annotated[str | None, typer.Option(help="The market, for files that do not say it.")] = None,
    date_order: DateOrder = None,
    unit: Unit = None,
    sheet: Sheet = None,
    date: FileDate = None,
    arrival_unit: ArrivalUnit = None,
    column: NamedColumns = None,
    ignore: Ignored = None,
    trust_prices: TrustPrices = False,
    serve: Annotated[bool, typer.Option(help="End in the web app.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The web app's port. 0 takes any free one.")] = 8000,
) -> None:
    """Import, forecast, explain, advise and serve, in a scratch folder that leaves your archive alone."""
    import shutil

    from kalbhav.archive import Archive
    from kalbhav.cli import advice, forecast, importing
    from kalbhav.forecasting.forecaster import Forecaster
    from kalbhav.runtime import clock
    from kalbhav.runtime.home import Home
    from kalbhav.service import publish
    from kalbhav.sources.simulator import simulate

    home = context.find_root().obj = Home(home_of(context).cache / "demo")
    shutil.rmtree(home.root, ignore_errors=True)
    if files:
        importing.import_files(
            context,
            files,
            state,
            commodity,
            market,
            date_order=date_order,
            unit=unit,
            sheet=sheet,
            date=date,
            arrival_unit=arrival_unit,
            column=column,
            ignore=ignore,
            trust_prices=trust_prices,
        )
    else:
        added = Archive(home).add(simulate(last_day=clock.today() - datetime.timedelta(days=1)))
        print(f"Imported {added.rows:,} simulated quotes. To see real ones, give files: kalbhav demo FILE...")

    outlook = Forecaster(home).outlook()
    publish(home, outlook)
    shown = outlook.series.sort("recent_quotes", "series_id", descending=[True, False]).row(0, named=True)
    print()
    forecast.explain(context, shown["market_key"], shown["commodity_key"], cases=_CASES_SHOWN)
    print(f"\nSell or store {_QUINTALS} quintals?")
    advice.advise(context, shown["market_key"], shown["commodity_key"], _QUINTALS)
    _show_the_rest(context, outlook.series, shown)
    print(f'\nEvery command works on this data, for example: kalbhav --home "{home.root}" forecast', flush=True)
    if serve:
        from kalbhav.web import server

        server.serve(home, port=port)


def _show_the_rest(context: typer.Context, series: "pl.DataFrame", shown: dict[str, Any]) -> None:
    """The season, the state's prices and a cooperative's sheet, all from the release that is live."""
    import polars as pl

    from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
    from kalbhav.answers.sheet.message import sheet_text
    from kalbhav.cli import overview, season
    from kalbhav.forecasting.season import storable
    from kalbhav.service.sheets import live_sheet
    from kalbhav.service.watching import Named, watch

    busiest = series.filter(pl.col("state").eq_missing(shown["state"])).sort(
        "recent_quotes", "series_id", descending=[True, False]
    )
    for stored in storable(busiest).head(1).iter_rows(named=True):
        print()
        season.season(context, [stored["market_key"]], [stored["commodity_key"]])
    print()
    overview.overview(context, [shown["commodity_key"]])
    markets = busiest.filter(commodity_key=shown["commodity_key"])["market_key"].unique(maintain_order=True)
    watch(home_of(context), Named(markets.head(_MARKETS_WATCHED).to_list(), [shown["commodity_key"]], [], None))
    print("\nA watchlist's morning sheet, as it goes to a WhatsApp group:\n")
    print(sheet_text(live_sheet(home_of(context)), Language(SOURCE_LANGUAGE)), end="")
