from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import AsJson, States, home_of, print_json
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()


@app.command()
def places(
    context: typer.Context,
    market: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only names that hold this. May be repeated.")
    ] = None,
    state: States = None,
    rough: Annotated[bool, typer.Option("--rough", help="Only those whose point is rough or missing.")] = False,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the list to a .csv, .xlsx or .parquet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List where the markets lie on the map. Correct them in coordinates.csv in the home folder."""
    import polars as pl

    from kalbhav.archive import Archive
    from kalbhav.cli.text_table import text_table
    from kalbhav.names.choices import find_all
    from kalbhav.places.listing import list_places, unused_corrections
    from kalbhav.runtime.progress import note
    from kalbhav.tables.writing import write_table

    home = home_of(context)
    if out and out.resolve() == home.coordinates.resolve():
        raise KalbhavError(f"The list would replace your corrections. Write it elsewhere, and copy rows to {out}.")
    series = Archive(home).history().series
    for row in unused_corrections(series, home.coordinates):
        note(f"Line {row.line} of {home.coordinates} corrects no market. Spell {row.market} as this list does.")
    listed = list_places(find_all(series, states=state), home.coordinates, market, rough)
    if out:
        write_table(listed, out)
    if as_json:
        print_json({"corrections_file": str(home.coordinates), "markets": listed.to_dicts()})
        return
    counts = listed.group_by(pl.col("located_by").fill_null("nothing")).len().sort("len", "located_by", descending=True)
    print(f"Wrote {out}." if out else text_table(listed, 3))
    print(f"{len(listed):,} markets" + "".join(f", {count:,} placed by {how}" for how, count in counts.rows()) + ".")
    print(f"To correct one, add its state, market, latitude and longitude to {home.coordinates}.")
