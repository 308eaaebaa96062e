"""What an import tells the person who ran it."""

from collections.abc import Iterator
from pathlib import Path

from kalbhav.archive.store import Added, Archive
from kalbhav.sources.files import QuoteFile

_BAD_ROWS_SHOWN = 20
_NAMES_SHOWN = 5


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def describe_file(path: Path, reader: QuoteFile) -> Iterator[str]:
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
    yield (
        f"The archive has {summary['series']:,} series of {counted(summary['commodities'], 'commodity', 'commodities')} "
        f"in {counted(summary['markets'], 'market')}, from {summary['first_day']} to {summary['last_day']}. "
        f"Forecasts start on {summary['default_origin']}."
    )
    if summary["strays"]:
        yield (
            f"Passed over {counted(summary['strays'], 'quote')} dated far later, as a likely slip of the date. "
            "To forecast from a later day, give --origin."
        )
