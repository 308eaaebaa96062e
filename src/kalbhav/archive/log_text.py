"""The log of imports, and what an undo did, as the operator is told them."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from kalbhav.archive.entries import FETCH, UNDO, Entry, withdrawals
from kalbhav.archive.reporting import counted
from kalbhav.archive.undoing import Undone
from kalbhav.sources.services.caller import one_line

_FETCHES_SHOWN = 6
_NAMES_SHOWN = 3


def log_document(log: Sequence[Entry]) -> list[dict[str, Any]]:
    withdrawn_by = withdrawals(log)
    return [
        {name: value for name, value in asdict(entry).items() if name != "digest"}
        | {"rows": entry.rows, "withdrawn_by": withdrawn_by.get(entry.number)}
        for entry in log
    ]


def describe_log(log: Sequence[Entry], every: bool) -> Iterator[str]:
    if not log:
        yield "Nothing has been imported. Add prices with `kalbhav import FILE`."
    withdrawn_by = withdrawals(log)
    hidden = set() if every else set([entry.number for entry in log if entry.kind == FETCH][:-_FETCHES_SHOWN])
    for entry in log:
        if entry.number not in hidden:
            when = f"{datetime.fromisoformat(entry.at):%Y-%m-%d %H:%M}" if entry.at else "time not kept"
            mark = f"  [withdrawn by {withdrawn_by[entry.number]}]" if entry.number in withdrawn_by else ""
            yield f"{entry.number:>4}  {when:16}  {_what(entry)}{mark}"
            yield f"      {_counts(entry)}"
    if hidden:
        yield f"--all also lists {counted(len(hidden), 'earlier fetch', 'earlier fetches')}."


def describe_undo(undone: Undone) -> Iterator[str]:
    undo, affected = undone.entry, undone.affected
    if affected is None:
        yield f"Withdrew {undo.undoes}: {_counts(undo)}."
    else:
        yield f"{'Brought back' if undone.is_back else 'Withdrew'} {affected.number}: {_what(affected)}"
        yield f"  {_contents(affected)}: {_counts(undo)}."
        if not undone.is_back and affected.rows + undo.rows > 0:
            yield f"  Later imports also gave {affected.rows + undo.rows:,} of its rows, so those stay."
        if not undone.is_back and affected.at is None:
            yield "  Older kalbhavs kept no repeats. If a later file of that time overlapped it, import that again."
    yield f"To take this back: kalbhav undo {undo.number}"


def _what(entry: Entry) -> str:
    if entry.kind == UNDO:
        return f"undo {entry.undoes}"
    if entry.kind == FETCH:
        return one_line(f"fetch {', '.join(entry.rows_by_source)}")
    options = [word for option, value in entry.options.items() for word in (option, value) if word]
    return one_line(f"import {' '.join([*entry.files, *map(shlex.quote, options)]) or '(file not recorded)'}")


def _counts(entry: Entry) -> str:
    if entry.kind == UNDO:
        return f"{counted(abs(entry.rows), 'row')} {'more' if entry.rows > 0 else 'fewer'}"
    replaced = f", in place of {entry.replaced:,}" if entry.replaced else ""
    unchanged = f", {entry.unchanged:,} already there" if entry.unchanged else ""
    return f"{_contents(entry)}: {counted(entry.rows, 'row')} added{replaced}{unchanged}"


def _contents(entry: Entry) -> str:
    names = ", ".join(entry.commodities[:_NAMES_SHOWN]) + " and more" * (len(entry.commodities) > _NAMES_SHOWN)
    return f"{one_line(names)}, {entry.first_day} to {entry.last_day}"
