"""The crops and markets that a cooperative follows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import Document

MOST_WATCHED = 60  # board.css has rules for this many
_FILE = Document("watchlist", 1, "Restore it from a backup, or delete it and add the crops again.")


@dataclass(frozen=True, slots=True)
class Watched:
    """A crop at a market. The keys find its forecast; the labels name it while it has none."""

    market_key: str
    commodity_key: str
    state: str | None
    district: str | None
    market: str
    commodity: str
    series_id: str | None = None  # of one chosen variety; otherwise the most traded is followed
    variety: str | None = None
    above: float | None = None  # prices to be warned at
    below: float | None = None

    @property
    def key(self) -> str:
        return self.series_id or f"{self.market_key} {self.commodity_key}"


_ENTRIES = TypeAdapter(list[Watched])


def read_watchlist(home: Home) -> list[Watched]:
    return _FILE.read(home.watchlist, _ENTRIES.validate_python) or []


def write_watchlist(home: Home, watched: Iterable[Watched]) -> None:
    entries = list(map(asdict, watched))
    if len(entries) > MOST_WATCHED:
        raise KalbhavError(
            f"That would make {len(entries):,} lines, and a watchlist holds {MOST_WATCHED}. Name fewer markets or "
            "crops, or remove some. Nothing was changed."
        )
    _FILE.write(home.watchlist, entries)
