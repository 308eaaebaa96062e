"""The cooperative's watchlist and its morning sheet."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kalbhav.cli.common import SIMULATED_NOTICE, AsJson, Commodities, Markets, States, Variety, home_of, print_json
from kalbhav.runtime.errors import KalbhavError

if TYPE_CHECKING:
    from kalbhav.state.watchlist import Watched

app = typer.Typer()
watch = typer.Typer(no_args_is_help=True, help="Keep the list of crops and markets that the sheet and pages show.")
app.add_typer(watch, name="watch")


@watch.command()
def add(
    context: typer.Context,
    markets: Markets = None,
    commodities: Commodities = None,
    states: States = None,
    variety: Variety = None,
    above: Annotated[float | None, typer.Option(metavar="RUPEES", help="Warn above this price. 0 clears it.")] = None,
    below: Annotated[float | None, typer.Option(metavar="RUPEES", help="Warn below this price. 0 clears it.")] = None,
) -> None:
    """Watch each of these crops at each of these markets."""
    from kalbhav.service import watching

    named = watching.Named(markets or [], commodities or [], states or [], variety)
    print(f"Watching:\n{_described(watching.watch(home_of(context), named, above, below))}")


@watch.command()
def remove(
    context: typer.Context,
    markets: Markets = None,
    commodities: Commodities = None,
    states: States = None,
    variety: Variety = None,
) -> None:
    """Stop watching a market, a crop, or a crop at a market."""
    from kalbhav.service import watching

    named = watching.Named(markets or [], commodities or [], states or [], variety)
    print(f"Removed:\n{_described(watching.unwatch(home_of(context), named))}")


@watch.command("list")
def list_watched(
    context: typer.Context, markets: Markets = None, commodities: Commodities = None, as_json: AsJson = False
) -> None:
    """Show the watchlist, or some of it."""
    from kalbhav.service import watching
    from kalbhav.state.watchlist import read_watchlist

    lines = read_watchlist(home_of(context))
    if lines and (markets or commodities):
        lines = watching.on_the_list(lines, watching.Named(markets or [], commodities or [], [], None))
    if as_json:
        print_json({"watched": list(map(asdict, lines))})
    else:
        print(_described(lines) or "The watchlist is empty. Fill it with `kalbhav watch add`.")


@app.command()
def sheet(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(dir_okay=False, help="A file name that ends in .html, .xlsx or .txt.")],
    language: Annotated[str | None, typer.Option(help="Such as mr or Marathi. By default, the pages'.")] = None,
) -> None:
    """Write the watchlist's morning sheet from the live forecasts: to print, as a workbook, or for WhatsApp."""
    from kalbhav.answers.language.catalogs import Language, check_language, corrections_folder
    from kalbhav.runtime.settings import load_settings
    from kalbhav.runtime.stored import explaining_unwritable, replacing
    from kalbhav.service.sheets import WRITERS, live_sheet

    if (write := WRITERS.get(out.suffix.lower())) is None:
        raise KalbhavError(f"Cannot tell what to write from the name {out.name!r}. End it in .html, .xlsx or .txt.")
    home = home_of(context)
    code = check_language(language or load_settings(home).language)
    made = live_sheet(home)
    with explaining_unwritable(out), replacing(out) as draft:
        draft.write_bytes(write(made, Language(code, corrections_folder(home))))
    if made.outlook.simulated:
        print(SIMULATED_NOTICE)
    print(f"Wrote {out}: {len(made.lines)} of {len(made.lines) + len(made.absent)} watched lines have a forecast.")
    if made.is_old:
        print(f"It is marked as old: the live forecast is from {made.outlook.origin}. `kalbhav daily` makes a new one.")


def _described(lines: list["Watched"]) -> str:
    def one(line: "Watched") -> str:
        crop = f"{line.commodity} ({line.variety})" if line.variety else line.commodity
        place = ", ".join(filter(None, (line.market, line.district, line.state)))
        prices = [f"{side} Rs {price:,.0f}" for side, price in (("above", line.above), ("below", line.below)) if price]
        return f"  {crop} at {place}" + (f": warn {' or '.join(prices)}" if prices else "")

    return "\n".join(map(one, lines))
