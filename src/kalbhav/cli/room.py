from pathlib import Path
from typing import Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import AsJson, Origin, State, home_of, print_json
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()

_Figure = float | None
_Commission = Annotated[_Figure, typer.Option(metavar="PERCENT", help="Commission on a sale. By default 6.")]
_Model = Annotated[str | None, typer.Option(help="A model's name. By default the live release's, or else analog.")]


@app.command()
def room(
    context: typer.Context,
    lots: Annotated[Path, typer.Argument(help="A table with the columns farmer, commodity and quintals.")],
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
) -> None:
    """Plan a shared cold room: who stores how much, and which lots sell when."""
    from kalbhav import advice
    from kalbhav.advice.room.lots import find_lots
    from kalbhav.cli.advice_outlooks import Outlooks
    from kalbhav.cli.room_text import room_text
    from kalbhav.runtime import clock
    from kalbhav.tables.writing import check_table_path, write_table

    cold_room = advice.Room(capacity, temperature, fee, market, state, pool, risk, fair_share, commission)
    lines = advice.read_lots(lots)
    if out:
        check_table_path(out)
        if out.exists() and out.samefile(lots):
            raise KalbhavError(f"The plan would replace the lots in {lots}. Give --out another name.")
    outlooks = Outlooks(home_of(context), origin, model)
    needed = find_lots(outlooks.series, lines, cold_room, outlooks.spellings)
    outlook = outlooks.covering(needed)
    plan = advice.plan_room(outlook, lines, cold_room, origin or clock.today(), spellings=outlooks.spellings)
    if out:
        write_table(advice.room_table(plan), out)
    if as_json:
        print_json(advice.as_document(plan) | {"credit": credit(outlook.simulated)})
    else:
        print(f"{room_text(plan)}\n\n{credit(outlook.simulated)}")
