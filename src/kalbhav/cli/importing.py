"""The command that reads price files into the archive."""

from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import SIMULATED_NOTICE, DateOrder, FileDate, Sheet, Unit, home_of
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
) -> None:
    """Add price files to the archive: all of them or, if one fails, none."""
    from kalbhav.archive import Archive
    from kalbhav.archive.reporting import describe_file, describe_import
    from kalbhav.runtime.progress import track
    from kalbhav.sources.files import QuoteFile

    archive = Archive(home_of(context))
    options = {"state": state, "commodity": commodity, "market": market, "source": source}
    readers = [QuoteFile(path, **options, date_order=date_order, unit=unit, sheet=sheet, date=date) for path in files]
    added = archive.add_each(
        (reader.pieces() for reader in track(readers, "Reading")), paths=files, options=options_given(context)
    )
    for path, reader in zip(files, readers, strict=True):
        for line in describe_file(path, reader):
            print(line)
    print("\n".join(describe_import(added, archive)))
    if archive.simulated:
        print(SIMULATED_NOTICE)
