"""The form that the cold room's and the shared vehicle's pages have in common: a list of lots, typed or uploaded."""

import csv
import io
import tempfile
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kalbhav.advice.codes import Fault
from kalbhav.advice.figures import cost
from kalbhav.advice.lot_list.codes import ListFault
from kalbhav.advice.lot_list.reading import MAX_LOTS, LotList, read_lot_list
from kalbhav.advice.markets import DEFAULT_RADIUS_KM
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.policy import Policy
from kalbhav.advice.terms import DEFAULT_RISK_PERCENT
from kalbhav.answers.catalog import Market
from kalbhav.answers.cooperative.told import Teller, Told
from kalbhav.answers.language.catalogs import N_
from kalbhav.answers.language.numbers import amount
from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.containers.workbook import read_workbook
from kalbhav.tables.containers.workbook_size import check_workbook
from kalbhav.web.guards import LARGEST_BODY
from kalbhav.web.pages.finding import most_traded_first
from kalbhav.web.pages.forms import LABELS, Form
from kalbhav.web.rendering import Page, Refusal

# The plan in words, and as a sheet.
Planned = tuple[Told | None, bytes | None]

_DEFAULTS = {
    "fee": cost("cold_room_fee").figure,
    "chance_worse_percent": 100 * Policy().most_chance_worse,
    "risk_percent": DEFAULT_RISK_PERCENT,
    "radius_km": DEFAULT_RADIUS_KM,
}
_MOST_LINES = 10 * MAX_LOTS
_LARGEST_WORKBOOK = {"most_bytes": 5 * limits.MB, "most_cells": 40 * _MOST_LINES}
_UNREADABLE_FILE = N_("That file cannot be read. Save it as Excel (.xlsx) or CSV (UTF-8), or paste its rows.")


@dataclass
class LotsForm(Form):
    upload: bytes | None = None
    problem: str | None = None  # in the page's language
    unreadable: str | None = None  # in English
    labels = LABELS | {"chance_worse_percent": N_("Chance of doing worse that members accept (%)")}

    def attempt(self, plan: Callable[[], Planned]) -> Planned:
        """A file takes the place of the typed lots, but only once it has given a plan or where none were typed."""
        typed = self.typed
        if self.upload is not None:
            self.typed = {**typed, "lots": _as_text(self.upload)}
        try:
            return plan()
        except AdviceError as error:
            self.fault, self.fault_line = error.note, error.line
        except KalbhavError as error:
            self.unreadable = str(error)
        if typed.get("lots", "").strip():
            self.typed = typed
        return None, None

    def lots(self) -> LotList:
        text = self.typed.get("lots", "")
        if not text.strip():
            raise AdviceError(note(ListFault.NO_HEADER))
        if (lines := len(text.splitlines())) > _MOST_LINES:
            raise AdviceError(note(Fault.TOO_MANY_LOTS, count=lines, limit=MAX_LOTS))
        ignore = [heading for heading in self.typed.get("ignore", "").split(",") if heading.strip()]
        with _as_file(text.encode(), "lots.csv") as path:
            return read_lot_list(path, ignore=ignore)


def lots_page(
    kind: str, market: Market, form: LotsForm, teller: Teller, told: Told | None = None, sheet: bytes | None = None
) -> Page:
    """The sheet lies in the page, so that the download is the plan on screen whatever has changed since."""
    values = {
        "market": market,
        "form": form,
        "told": told,
        "download": sheet and f"data:text/csv;charset=utf-8;base64,{b64encode(sheet).decode()}",
        "spellings": teller.spellings,
        "example": most_traded_first(market.listings)[0].crop,
        "defaults": {name: amount(figure) for name, figure in _DEFAULTS.items()},
        "largest_file": LARGEST_BODY,
    }
    return Page(kind, f"{kind}/{market.slug}.html", values)


def _as_text(upload: bytes) -> str:
    """A workbook's rows keep their numbers, so that a fault's line is right in both."""
    try:
        if not upload.startswith(b"PK"):
            return upload.decode("utf-8-sig")
        text = io.StringIO()
        with _as_file(upload, "lots.xlsx") as path:
            check_workbook(path, **_LARGEST_WORKBOOK)
            for grid in read_workbook(path, None):
                rows = dict(zip(grid.lines, grid.cells.rows(), strict=True))
                writer = csv.writer(text, lineterminator="\n")
                writer.writerows(_tidied(rows.get(line, ())) for line in range(1, max(rows, default=0) + 1))
        return text.getvalue()
    except (KalbhavError, UnicodeError) as error:
        raise Refusal(400, _UNREADABLE_FILE) from error


def _tidied(row: tuple[str | None, ...]) -> list[str]:
    return [" ".join((cell or "").removesuffix(" 00:00:00").split()) for cell in row]


@contextmanager
def _as_file(data: bytes, name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(data)
        try:
            yield path
        except AdviceError:
            raise
        except KalbhavError as error:
            raise KalbhavError(str(error).replace(str(path), name)) from error
