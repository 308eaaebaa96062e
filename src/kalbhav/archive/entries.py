"""The archive's log. Each import, fetch and undo is one numbered entry, kept in the manifest of its batch."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

IMPORT, FETCH, UNDO = "import", "fetch", "undo"
_COMMODITIES_NOTED = 5


@dataclass(frozen=True)
class Entry:
    """Plain JSON values. None stands for what a batch of format 1 did not record."""

    number: int
    kind: str
    at: str | None = None
    files: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)  # as typed: "--unit": "kg". A flag has ""
    rows_by_source: dict[str, int] = field(default_factory=dict)  # added; an undo's may be negative
    replaced: int | None = None
    unchanged: int | None = None
    first_day: str | None = None  # of the quotes; for an undo, of those that it affects
    last_day: str | None = None
    commodities: list[str] = field(default_factory=list)  # the largest few
    undoes: int | None = None
    digest: str | None = None  # of all that an import offered

    @property
    def rows(self) -> int:
        return sum(self.rows_by_source.values())

    def of_quotes(self, added: pl.DataFrame, *repeated: pl.DataFrame) -> "Entry":
        """Filled in from tables of `source`, `commodity`, `first` and `last` day, and `rows`."""
        offered, rows = pl.concat([added, *repeated]), pl.col("rows").sum()
        largest = offered.group_by("commodity").agg(rows).sort("rows", "commodity", descending=[True, False])
        return replace(
            self,
            rows_by_source=dict(added.group_by("source").agg(rows).sort("source").iter_rows()),
            first_day=str(offered["first"].min()),
            last_day=str(offered["last"].max()),
            commodities=largest["commodity"].head(_COMMODITIES_NOTED).to_list(),
        )


def withdrawals(entries: Iterable[Entry]) -> dict[int, int]:
    """Each withdrawn entry's number, with that of the undo which withdraws it. A withdrawn undo withdraws nothing."""
    withdrawn_by: dict[int, int] = {}
    for entry in sorted(entries, key=lambda entry: -entry.number):
        if entry.undoes and entry.number not in withdrawn_by:
            withdrawn_by.setdefault(entry.undoes, entry.number)
    return withdrawn_by
