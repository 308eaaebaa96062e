"""What is wrong with an archive that can still be used: missing batches, and quotes from the future."""

from collections.abc import Sequence
from contextlib import suppress

from kalbhav.archive.batches import Batch
from kalbhav.archive.holdings import Holdings
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import replacing

_NUMBERS_SHOWN = 10


def last_number(home: Home, batches: Sequence[Batch]) -> int:
    """The highest number ever given. Deleting the whole archive starts it afresh."""
    noted = 0
    with suppress(FileNotFoundError, ValueError):
        noted = int(home.last_batch.read_bytes()) if home.archive.exists() else 0
    return max(noted, batches[-1].last if batches else 0)


def note_last_number(home: Home, number: int) -> None:
    with suppress(OSError), replacing(home.last_batch) as draft:  # on a full disk, the next batch notes it
        draft.write_bytes(b"%d\n" % number)


def missing_warning(home: Home, batches: Sequence[Batch]) -> str | None:
    given = set(range(1, last_number(home, batches) + 1))
    missing = sorted(given.difference(Holdings.of(batches).withdrawn, *(batch.logged for batch in batches)))
    if not missing:
        return None
    numbers = ", ".join(map(str, missing[:_NUMBERS_SHOWN])) + ", ..." * (len(missing) > _NUMBERS_SHOWN)
    return (
        f"A batch folder is missing from {home.archive}, with all that came as number {numbers}. Put it back from a "
        f"backup or, if it is gone for good, give it up with `kalbhav undo {missing[0]}`."
    )


def ahead_warning(quotes: int) -> str | None:
    if not quotes:
        return None
    return (
        f"Quotes dated after today do not count, and the archive has {quotes:,}. Find their file with "
        "`kalbhav imports`, withdraw it with `kalbhav undo N`, and import it with the dates mended."
    )
