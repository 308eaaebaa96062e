"""Commands that write the archive out and keep it in order."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import SIMULATED_NOTICE, AsJson, Commodities, Markets, States, home_of, parse_date, print_json
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()


class Export(StrEnum):
    quotes = "quotes"
    series = "series"
    flagged = "flagged"


@app.command()
def export(
    context: typer.Context,
    what: Annotated[Export, typer.Argument(help="Quotes as published, cleaned series, or the quotes set aside.")],
    out: Annotated[Path, typer.Argument(help="A file name that ends in .csv, .xlsx or .parquet.")],
    market: Markets = None,
    commodity: Commodities = None,
    state: States = None,
    first_day: Annotated[
        date | None, typer.Option("--from", parser=parse_date, metavar="DATE", help="The first day.")
    ] = None,
    last_day: Annotated[
        date | None, typer.Option("--to", parser=parse_date, metavar="DATE", help="The last day.")
    ] = None,
) -> None:
    """Write the archive's quotes, series or flagged quotes to a file."""
    import polars as pl

    from kalbhav.archive import Archive
    from kalbhav.archive.selecting import of_days, of_names
    from kalbhav.tables.writing import check_table_path, write_table

    check_table_path(out)
    archive = Archive(home_of(context))
    with archive.locked():
        table = {Export.quotes: archive.quotes, Export.series: archive.series, Export.flagged: archive.flagged}[what]()
        table = of_days(of_names(table, archive, market, commodity, state), first_day, last_day)
        # Quotes say so in their source.
        if archive.simulated and what is Export.series:
            table = table.with_columns(simulated=True)
        write_table(table, out)
        print(f"Wrote {table.select(pl.len()).collect().item():,} rows to {out}.")
    print(SIMULATED_NOTICE if archive.simulated else credit(simulated=False))


@app.command()
def names(
    context: typer.Context,
    state: Annotated[str | None, typer.Option(help="Only this state's markets.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the pairs as a table with the columns of aliases.csv.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List markets and commodities that may be one under two names. Only an alias joins them."""
    from kalbhav.archive import Archive
    from kalbhav.archive.likely_pairs import likely_pairs
    from kalbhav.archive.reporting import describe_pairs
    from kalbhav.tables.writing import write_table

    home = home_of(context)
    if out and out.resolve() == home.aliases.resolve():
        raise KalbhavError(f"These pairs are only likely. Write them elsewhere, and copy the right ones to {out}.")
    pairs = likely_pairs(Archive(home).identities(), state)
    if out:
        write_table(pairs, out)
    if as_json:
        print_json({"pairs": pairs.to_dicts()})
    else:
        print("\n".join([f"Wrote {len(pairs):,} pairs to {out}."] if out else describe_pairs(pairs, home.aliases)))


@app.command()
def compact(context: typer.Context) -> None:
    """Merge the archive's small batches. Imports and nightly runs do this by themselves when it is due."""
    from kalbhav.archive import Archive

    before, after = Archive(home_of(context)).compact()
    print(f"Merged {before:,} batches into {after:,}." if after < before else "There was nothing to merge.")
