"""A cooperative's commands: a shared cold room, and a shared vehicle."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kalbhav.cli.common import AsJson, Ignored, NamedColumns, Origin, State, home_of, print_json
from kalbhav.runtime.errors import KalbhavError

if TYPE_CHECKING:
    import polars as pl

    from kalbhav.advice.lot_list.reading import LotList
    from kalbhav.cli.advice_outlooks import Outlooks

app = typer.Typer()

_Figure = float | None
_Lots = Annotated[Path, typer.Argument(help="A table, in CSV or Excel, with the columns farmer, crop and quintals.")]
_Commission = Annotated[
    _Figure, typer.Option(metavar="PERCENT", help="Commission on a sale. By default it follows the crop and state.")
]
_ChanceWorse = Annotated[
    _Figure, typer.Option(metavar="PERCENT", help="The chance of doing worse that members accept. By default 30.")
]
_Model = Annotated[str | None, typer.Option(help="A model's name. By default the live release's, or else analog.")]


@app.command()
def room(
    context: typer.Context,
    lots: _Lots,
    capacity: Annotated[float, typer.Option(metavar="QUINTALS", help="The free space.")],
    temperature: Annotated[float, typer.Option(metavar="CELSIUS", help="The room's one setting.")],
    fee: Annotated[_Figure, typer.Option(metavar="RS", help="A quintal a day. By default 15.")] = None,
    market: Annotated[str | None, typer.Option(help="Where the lots that name no market are sold.")] = None,
    state: State = None,
    pool: Annotated[bool, typer.Option("--pool", help="Plan for farmers who share gains and losses.")] = False,
    risk: Annotated[
        _Figure,
        typer.Option(
            metavar="PERCENT", help="Of the lots' value, that the worst tenth of cases may lose. By default 10."
        ),
    ] = None,
    fair_share: Annotated[
        _Figure,
        typer.Option(
            metavar="PERCENT", help="Of an equal share of space, that each farmer is sure of. By default 100."
        ),
    ] = None,
    commission: _Commission = None,
    origin: Origin = None,
    model: _Model = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the plan to a .csv or .parquet.")] = None,
    as_json: AsJson = False,
    chance_worse: _ChanceWorse = None,
    columns: NamedColumns = None,
    ignore: Ignored = None,
) -> None:
    """Plan a shared cold room: who stores how much, and which lots sell when."""
    from kalbhav import advice
    from kalbhav.answers.cooperative.room import tell_room
    from kalbhav.cli.advice_outlooks import Outlooks
    from kalbhav.cli.room_text import ENGLISH, plan_text
    from kalbhav.runtime import clock
    from kalbhav.tables.writing import check_table_path, write_table

    cold_room = advice.Room(capacity, temperature, fee, market, state, pool, risk, fair_share, commission, chance_worse)
    listed = _read(lots, columns, ignore)
    if out:
        check_table_path(out)
        if out.exists() and out.samefile(lots):
            raise KalbhavError(f"The plan would replace the lots in {lots}. Give --out another name.")
    outlooks = Outlooks(home_of(context), origin, model)
    outlook = outlooks.covering(_quoted_lately(outlooks, listed, market, state))
    today, now = origin or clock.today(), None if origin else clock.now()
    plan = advice.plan_room(outlook, listed, cold_room, today, spellings=outlooks.spellings, now=now)
    if out:
        write_table(advice.room_table(plan), out)
    if as_json:
        print_json(advice.as_document(plan))
    else:
        print(plan_text(tell_room(ENGLISH, plan), plan.left_out))


@app.command()
def trip(
    context: typer.Context,
    lots: _Lots,
    market: Annotated[str, typer.Option(help="The members' own market, where the vehicle starts.")],
    state: State = None,
    radius: Annotated[
        _Figure, typer.Option(metavar="KM", help="Compare the markets this near. By default 150.")
    ] = None,
    freight: Annotated[
        _Figure, typer.Option(metavar="RS", help="A quintal a km. By default the fare of the vehicle that is needed.")
    ] = None,
    commission: _Commission = None,
    risk: Annotated[
        _Figure, typer.Option(metavar="PERCENT", help="Of a member's load, that a bad case may lose. By default 10.")
    ] = None,
    chance_worse: _ChanceWorse = None,
    fetches_premium: Annotated[
        bool, typer.Option("--fetches-premium", help="The lots are good enough for other markets' usual premiums.")
    ] = False,
    columns: NamedColumns = None,
    ignore: Ignored = None,
    origin: Origin = None,
    model: _Model = None,
    as_json: AsJson = False,
) -> None:
    """Plan a shared vehicle: whose lots go to which markets, and each member's share of the freight."""
    from kalbhav import advice
    from kalbhav.answers.cooperative.trip import tell_trip
    from kalbhav.cli.advice_outlooks import Outlooks
    from kalbhav.cli.room_text import ENGLISH, plan_text
    from kalbhav.runtime import clock

    journey = advice.Journey(market, state, radius, freight, commission, risk, chance_worse, fetches_premium)
    listed = _read(lots, columns, ignore)
    outlooks = Outlooks(home_of(context), origin, model)
    own = _quoted_lately(outlooks, listed, market, state)
    outlook = outlooks.covering(own, [outlooks.around(each, radius) for each in own])
    today, now = origin or clock.today(), None if origin else clock.now()
    plan = advice.plan_trip(outlook, listed, journey, today, spellings=outlooks.spellings, now=now)
    if as_json:
        print_json(advice.as_document(plan))
    else:
        print(plan_text(tell_trip(ENGLISH, plan), plan.left_out))


def _read(lots: Path, columns: list[str] | None, ignore: list[str] | None) -> "LotList":
    from kalbhav.advice import read_lot_list
    from kalbhav.sources.options import named_columns

    return read_lot_list(lots, named_columns(columns or ()), ignore or ())


def _quoted_lately(
    outlooks: "Outlooks", listed: "LotList", market: str | None, state: str | None
) -> "list[pl.DataFrame]":
    """The series of the lots that can be forecast, so that a silent one stops no other. Or all, if none can."""
    from kalbhav.advice.lot_list.matching import match_lots

    matched = match_lots(outlooks.series, listed.lines, market, state, outlooks.spellings)
    wanted = [outlooks.series[list(rows)] for rows in dict.fromkeys(tuple(rows) for _, rows in matched.lots)]
    active = set(outlooks.forecaster.history.active([each for found in wanted for each in found["series_id"]]))
    return [found for found in wanted if not active.isdisjoint(found["series_id"])] or wanted
