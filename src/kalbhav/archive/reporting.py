"""What the archive's commands tell the person who ran them."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from kalbhav.archive import Added, Archive
from kalbhav.archive.price_check import checked_pieces
from kalbhav.names.aliases import Alias
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.describing import in_full, in_short
from kalbhav.sources.files import QuoteFile
from kalbhav.tables.writing import without_formulas

_BAD_ROWS_SHOWN = 20
_NAMES_SHOWN = 5


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def describe_dry_run(reader: QuoteFile, archive: Archive) -> Iterator[str]:
    """Reads the file. What was understood comes before any refusal."""
    refusal = None
    try:
        deque(checked_pieces(reader, archive), maxlen=0)
    except KalbhavError as error:
        refusal = error
    if reader.origins:
        yield f"{reader.path.name}:"
        yield from in_full(reader)
    if refusal:
        raise refusal
    yield from describe_file(reader.path, reader)
    if (last := max(reader.days)) > clock.today():
        yield f"{reader.path.name}: it has dates up to {last}. Those after today would not count; mend them first."


def describe_file(path: Path, reader: QuoteFile) -> Iterator[str]:
    yield f"{path.name}: {in_short(reader)}"
    for note in reader.notes:
        yield f"{path.name}: {note}"
    if reader.bad_count:
        yield f"{path.name}: left out {counted(reader.bad_count, 'bad row')}."
        yield from (f"  {bad}" for bad in reader.bad_rows[:_BAD_ROWS_SHOWN])
        if reader.bad_count > _BAD_ROWS_SHOWN:
            yield f"  and {reader.bad_count - _BAD_ROWS_SHOWN:,} more"


def describe_import(added: Added, archive: Archive) -> Iterator[str]:
    already = f" The archive already had {counted(added.unchanged, 'row')}." if added.unchanged else ""
    replaced = f", in place of {counted(added.replaced, 'earlier row')}" if added.replaced else ""
    yield f"Added {counted(added.rows, 'row')}{replaced}.{already}"
    if added.corrected_by:
        numbers = ", ".join(map(str, added.corrected_by))
        yield (
            f"Other prices have since replaced some of those, and stay in force: see {numbers} in `kalbhav imports`. "
            f"If they were a mistake, run `kalbhav undo {added.corrected_by[-1]}`."
        )
    yield from archive.warnings()
    if added.flagged:
        yield f"Flagged {counted(added.flagged, 'price')}; `kalbhav export flagged OUT.csv` gives the reasons."
    summary = archive.summary()
    if 0 < len(added.new_markets) < summary["markets"]:
        more = "; ..." if len(added.new_markets) > _NAMES_SHOWN else "."
        yield f"{counted(len(added.new_markets), 'new market')}: {'; '.join(added.new_markets[:_NAMES_SHOWN])}{more}"
        yield "`kalbhav names` lists those that may be known markets under another name."
    if not summary["default_origin"]:
        yield "No quote has a usable price per quintal yet, so there is nothing to forecast."
        return
    commodities = counted(summary["commodities"], "commodity", "commodities")
    yield (
        f"The archive has {summary['series']:,} series of {commodities} in {counted(summary['markets'], 'market')}, "
        f"from {summary['first_day']} to {summary['last_day']}. Forecasts start on {summary['default_origin']}."
    )
    if summary["strays"]:
        yield (
            f"Passed over {counted(summary['strays'], 'quote')} dated far later, as a likely slip of the date. "
            "To forecast from a later day, give --origin."
        )


def describe_pairs(pairs: pl.DataFrame, aliases: Path) -> Iterator[str]:
    if pairs.is_empty():
        yield "No two names look like one market or commodity."
        return
    rows = without_formulas(pairs.select(Alias._fields).lazy()).collect().write_csv().splitlines()
    for pair, row in zip(pairs.iter_rows(named=True), rows[1:], strict=True):
        newer = ", ".join(filter(None, (pair["name"], pair["district"], pair["state"])))
        older = ", ".join(filter(None, (pair["same_as"], pair["older_district"])))
        trade = "commodities" if pair["kind"] == "market" else "markets"
        yield f"{newer} (since {pair['since']}) may be {older} (until {pair['older_until']})"
        yield f"  {pair['shared']:.0%} of {trade} shared. To join:  {row}"
    yield f"\n{counted(len(pairs), 'pair')}; none is joined. Alike names are often different towns."
    yield f"Add the rows that you know to be right to {aliases}, whose first line is: {rows[0]}"
