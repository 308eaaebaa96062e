"""The command that reads price files into the archive."""

from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import (
    SIMULATED_NOTICE,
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
from kalbhav.cli.undoing import options_given

app = typer.Typer()


@app.command("import")
def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="Price files, oldest first: a later one corrects an earlier.")],
    state: Annotated[str | None, typer.Option(help="The state, for a file that does not give it.")] = None,
    commodity: Annotated[str | None, typer.Option(help="The commodity, for a file that does not give it.")] = None,
    market: Annotated[str | None, typer.Option(help="The market, for a file that does not give it.")] = None,
    source: Annotated[str | None, typer.Option(help="Who gathered the quotes, such as survey.")] = None,
    date_order: DateOrder = None,
    unit: Unit = None,
    sheet: Sheet = None,
    date: FileDate = None,
    arrival_unit: ArrivalUnit = None,
    column: NamedColumns = None,
    ignore: Ignored = None,
    trust_prices: TrustPrices = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each file is understood. Store nothing.")
    ] = False,
) -> None:
    """Add price files to the archive: all of them or, if one fails, none."""
    from kalbhav.archive import Archive
    from kalbhav.archive.price_check import checked_pieces
    from kalbhav.archive.reporting import describe_dry_run, describe_file, describe_import
    from kalbhav.runtime.progress import track
    from kalbhav.sources.files import QuoteFile
    from kalbhav.sources.options import Options, named_columns

    archive = Archive(home_of(context))
    options: Options = {"state": state, "commodity": commodity, "market": market, "date": date, "source": source}
    options |= {"unit": unit, "arrival_unit": arrival_unit, "date_order": date_order, "sheet": sheet}
    options |= {"columns": named_columns(column or []), "ignore": ignore, "trust_prices": trust_prices}
    readers = [QuoteFile(path, **options) for path in files]
    if dry_run:
        for reader in readers:
            for line in describe_dry_run(reader, archive):
                print(line)
        print("Nothing was stored. To import, run the same command without --dry-run.")
        return
    pieces = (checked_pieces(reader, archive) for reader in track(readers, "Reading"))
    added = archive.add_each(pieces, paths=files, options=options_given(context))
    for path, reader in zip(files, readers, strict=True):
        for line in describe_file(path, reader):
            print(line)
    print("\n".join(describe_import(added, archive)))
    if archive.simulated:
        print(SIMULATED_NOTICE)
