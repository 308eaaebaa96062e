from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import (
    SIMULATED_NOTICE,
    AsJson,
    ModelName,
    Origin,
    State,
    Variety,
    date_option,
    home_of,
    print_json,
)
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()

_Figure = float | None
_Commission = Annotated[
    _Figure, typer.Option(metavar="PERCENT", help="All that a market takes. By default by crop and state.")
]
_Model = Annotated[str | None, typer.Option(help="A model's name. By default the live release's, or else analog.")]


@app.command()
def advise(
    context: typer.Context,
    market: Annotated[str, typer.Option(help="The market where you would sell now.")],
    commodity: Annotated[str, typer.Option(help="The crop.")],
    quintals: Annotated[_Figure, typer.Option(help="The size of the lot.")] = None,
    quantity: Annotated[
        str | None, typer.Option(help='The size in any unit, in place of --quintals: "150 kg", "8 crates of 25 kg".')
    ] = None,
    kg_each: Annotated[_Figure, typer.Option(metavar="KG", help="In one crate, bag or maund.")] = None,
    state: State = None,
    variety: Variety = None,
    storage: Annotated[
        Literal["none", "ambient", "cold"] | None,
        typer.Option(case_sensitive=False, help="Where the lot can be kept. By default ambient."),
    ] = None,
    fee: Annotated[_Figure, typer.Option(metavar="RS", help="Storage, a quintal a day. By default 15 if cold.")] = None,
    flat_fee: Annotated[_Figure, typer.Option(metavar="RS", help="Storage, a quintal for any stay.")] = None,
    temperature: Annotated[_Figure, typer.Option(metavar="CELSIUS", help="Of the cold room.")] = None,
    age: Annotated[int | None, typer.Option(metavar="DAYS", help="Since harvest.")] = None,
    keeps: Annotated[
        int | None, typer.Option(metavar="DAYS", help="Its storage life from harvest, if you know it.")
    ] = None,
    loss: Annotated[_Figure, typer.Option(metavar="PERCENT", help="Lost to drying and rot each day in store.")] = None,
    cash_by: Annotated[date | None, date_option("The day by which the money is needed.")] = None,
    offer: Annotated[_Figure, typer.Option(metavar="RS", help="An offer in hand, with no costs to pay.")] = None,
    offer_per: Annotated[
        Literal["quintal", "kg", "tonne", "crate", "bag", "maund"],
        typer.Option(case_sensitive=False, help="What the offer is for."),
    ] = "quintal",
    distance: Annotated[_Figure, typer.Option(metavar="KM", help="By road to your own market.")] = None,
    candidates: Annotated[
        list[str] | None,
        typer.Option("--candidate", metavar="MARKET[=KM]", help="Another market you could go to. May be repeated."),
    ] = None,
    radius: Annotated[
        _Figure, typer.Option(metavar="KM", help="Compare the markets this near. By default 150; 0 for no travel.")
    ] = None,
    freight: Annotated[_Figure, typer.Option(metavar="RS", help="A quintal a km. By default a vehicle's fare.")] = None,
    fetches_premium: Annotated[
        bool, typer.Option("--fetches-premium", help="The lot is good enough for what dearer markets usually pay.")
    ] = False,
    commission: _Commission = None,
    risk: Annotated[
        _Figure, typer.Option(metavar="PERCENT", help="Of the lot's value, that a bad case may lose. By default 10.")
    ] = None,
    origin: Origin = None,
    model: _Model = None,
    as_json: AsJson = False,
    in_store: Annotated[bool, typer.Option("--in-store", help="It is there already: leave out spent costs.")] = False,
    pledge_loan: Annotated[bool, typer.Option("--pledge-loan", help="A loan on it meets the need for cash.")] = False,
    interest: Annotated[_Figure, typer.Option(metavar="PERCENT", help="A year, on money. By default 12.")] = None,
    monthly_rent: Annotated[_Figure, typer.Option(metavar="RS", help="A quintal, for a stay of months.")] = None,
    store_handling: Annotated[_Figure, typer.Option(metavar="RS", help="Bags and loading, a quintal.")] = None,
    monthly_loss: Annotated[_Figure, typer.Option(metavar="PERCENT", help="Lost each month of such a stay.")] = None,
) -> None:
    """Say whether to sell a lot now, store it, or take it to another market."""
    from kalbhav import advice
    from kalbhav.advice.quantity import Unit, size_and_offer
    from kalbhav.advice.season import Holding
    from kalbhav.answers.whole_advice import advise_with_season
    from kalbhav.cli.advice_outlooks import Outlooks
    from kalbhav.cli.advice_text import advice_text
    from kalbhav.cli.season_text import with_season_text
    from kalbhav.forecasting.home_season import season_of
    from kalbhav.runtime import clock
    from kalbhav.sources.support_prices import load_support_prices

    holding = Holding(in_store, pledge_loan, interest, monthly_rent, store_handling, monthly_loss)
    named = dict(map(_name_and_km, candidates or []))
    outlooks = Outlooks(home_of(context), origin, model)
    own = outlooks.forecaster.find(market, commodity, state, variety)
    lot = advice.Lot(
        **size_and_offer(quintals, quantity, offer, Unit(offer_per), own["state"][0], kg_each),
        storage=advice.Storage(storage) if storage else None,
        fee=fee,
        flat_fee=flat_fee,
        room_temperature=temperature,
        age_days=age,
        keeps_days=keeps,
        loss_percent=loss,
        cash_by=cash_by,
        market_km=distance,
        radius_km=radius,
        freight=freight,
        commission_percent=commission,
        risk_percent=risk,
        fetches_premium=fetches_premium,
    )
    outlook, row, lot = outlooks.for_lot(own, lot, named)
    season = season_of(outlooks.forecaster, [outlook.series["series_id"][row]], outlook)
    support_prices = load_support_prices(home_of(context).support_prices)
    answer = advise_with_season(
        outlook, season, support_prices, row, lot, holding, origin or clock.today(), clock.now()
    )
    if as_json:
        print_json(advice.as_document(answer) | {"credit": credit(outlook.simulated)})
    else:
        print(f"{with_season_text(answer, advice_text(answer))}\n\n{credit(outlook.simulated)}")


@app.command()
def backtest(
    context: typer.Context,
    years: Annotated[
        list[int], typer.Option("--year", min=1990, max=2200, help="From its 1 June on. May be repeated.")
    ],
    commodities: Annotated[
        list[str] | None,
        typer.Option("--commodity", metavar="NAME", help="May be repeated. By default tomato, onion and potato."),
    ] = None,
    cost_scales: Annotated[
        list[float] | None,
        typer.Option("--cost-scale", help="Multiply every cost by this. May be repeated. By default 0.5, 1 and 2."),
    ] = None,
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Replay one Monday in N, for a quick look.")] = 1,
    sample: Annotated[int, typer.Option(min=1, metavar="N", help="Judge one lot in N, drawn at random.")] = 1,
    quintals: Annotated[float, typer.Option(help="The size of each lot.")] = 10,
    model: ModelName = "analog",
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write every lot to a .csv, .xlsx or .parquet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Replay the advice on the archive's real prices, against always selling, always holding and chasing prices."""
    import polars as pl

    from kalbhav.archive import Archive
    from kalbhav.backtest.replay import COST_SCALES, CROPS, Backtest, replay
    from kalbhav.backtest.summary import summarise
    from kalbhav.cli.backtest_text import backtest_text
    from kalbhav.tables.writing import check_table_path, write_table

    if out:
        check_table_path(out)
    scales = sorted(set(cost_scales or COST_SCALES))
    backtests = [
        Backtest(year, model, commodities or CROPS, scales, every, quintals, sample) for year in sorted(set(years))
    ]
    history = Archive(home_of(context)).history()
    for one in backtests:
        one.mondays(history)  # so that a wrong year fails before any long work
    lots = pl.concat(replay(history, one) for one in backtests)
    if out:
        write_table(lots, out)
    summary = summarise(lots)
    if as_json:
        print_json({"model": model, "simulated": history.simulated, "results": summary.to_dicts()})
    else:
        print(f"{SIMULATED_NOTICE} These figures prove nothing.\n" * history.simulated + backtest_text(summary))
        print(f"\n{credit(history.simulated)}")


def _name_and_km(text: str) -> tuple[str, float | None]:
    name, equals, km = text.partition("=")
    try:
        return name, float(km) if equals else None
    except ValueError:
        raise KalbhavError(f"--candidate {text!r} has no distance after the `=`. Write it as Malur=25.") from None
