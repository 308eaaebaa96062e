"""Dates as people and spreadsheets write them. They are day-first, and signs of another order stop the reading."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Literal

import polars as pl

from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import among, quoted, spread, tidy, with_western_digits
from kalbhav.tables.months import MONTH, MONTH_NUMBERS

# "swapped" undoes a spreadsheet that took typed day-first dates for month-first ones wherever it could.
DateOrder = Literal["day-first", "month-first", "swapped", "year-first"]

INDIA = timezone(timedelta(hours=5, minutes=30))
MONTH_ONLY = rf"(?i)^\s*(?:{MONTH}(?:[-\s,/.']*\d{{4}}|[-']\d\d)?|\d{{4}}[-/\sm](?:\d\d?|{MONTH})|\d\d?[-/]\d{{4}})\s*$"
# Finds a date within a title.
DATE_IN_TEXT = re.compile(
    rf"(?<!\d)(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?(?:st|nd|rd|th)?[-\s/]?{MONTH}[-\s/,.]{{0,2}}\d{{2,4}}"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)",
    re.IGNORECASE,
)
# A day without its year, and nothing else but a weekday.
DAY_AND_MONTH = re.compile(
    rf"(?i)\W*(?:[a-z]+day\W+)?(\d\d?(?:st|nd|rd|th)?[-\s/]?{MONTH}|{MONTH}[-\s]\d\d?(?:st|nd|rd|th)?|\d\d?[-/]\d\d?)"
    r"(?:\W+(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)?\W*"
)
_TIME = re.compile(
    r"(?:t|,? |, ?at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?P<zone>z|utc|[-+][\d:]{2,5})?(?: ?ist)?$"
)
_NO_PART = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
_PART = re.compile(r"[0-9]+|[^-0-9\s/\\.,'()]+")
_FIRST_SERIAL_DAY = date(1899, 12, 30)
_FAR_CLOSER = 10  # times, for dates in another order to be likelier
_RECENT_DAYS, _OLD_DAYS = 2 * 365, 5 * 365


@dataclass(frozen=True)
class _Spelling:
    """A cell's date in each order. `numeric` is a spelling like 05/03/2024, the only one with several readings."""

    day_first: date | None = None
    month_first: date | None = None
    numeric: bool = False
    from_sheet: bool = False
    year_first: date | None = None

    def date_in(self, order: DateOrder | None) -> date | None:
        if self.year_first and order == "year-first":
            return self.year_first
        if self.numeric and order == "month-first":
            return self.month_first
        if self.from_sheet and order == "swapped" and self.day_first:
            return _date(self.day_first.year, self.day_first.day, self.day_first.month)
        return self.day_first


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError, OverflowError):
        return date(year, month, day)
    return None


def _year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 70 else 1900)
    return int(digits) if len(digits) == 4 else 0


def _from_number(text: str) -> _Spelling:
    number = float(text)
    if 20_000 <= number < 80_000:
        return _Spelling(_FIRST_SERIAL_DAY + timedelta(days=int(number)), from_sheet=True)
    if len(text) == 8 and text.isdigit():
        compact = _date(int(text[:4]), int(text[4:6]), int(text[6:])) if text[:2] in ("19", "20") else None
        return _Spelling(compact) if compact else _from_parts([text[:2], text[2:4], text[4:]])
    for seconds in (number, number / 1000):
        if 3e8 <= seconds < 4e9:
            return _Spelling(datetime.fromtimestamp(seconds, INDIA).date())
    return _Spelling()


def _from_parts(parts: list[str]) -> _Spelling:
    shape = "".join(
        "m" if part in MONTH_NUMBERS else "9" if part.isascii() and part.isdigit() else "?" for part in parts
    )
    if shape not in ("999", "9m9", "m99"):
        return _Spelling()
    first, second, third = (MONTH_NUMBERS.get(part) or int(part) for part in parts)
    if shape == "m99":
        return _Spelling(_date(_year(parts[2]), first, second))
    if shape[0] == "9" and len(parts[0]) == 4:
        return _Spelling(_date(first, second, third))
    year = _year(parts[2])
    if shape == "9m9":
        return _Spelling(_date(year, second, first))
    year_first = _date(_year(parts[0]), second, third)
    return _Spelling(_date(year, second, first), _date(year, first, second), numeric=True, year_first=year_first)


@lru_cache(maxsize=50_000)
def _read(text: str) -> _Spelling:
    if len(text) > 60:
        return _Spelling()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return _from_number(text)
    time = _TIME.search(text)
    if time and time["zone"]:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(re.sub(" ?UTC", "Z", text.upper()))
            return _Spelling(moment.astimezone(INDIA).date())
    spelling = _from_parts(_PART.findall(_NO_PART.sub(" ", text[: time.start()] if time else text)))
    if re.fullmatch(r"\d{4}-\d\d-\d\d 00:00:00", text):  # how a workbook's date cell arrives
        return _Spelling(spelling.day_first, from_sheet=True)
    return spelling


def day_in(text: str) -> date | None:
    """One date, read day first."""
    return _read(text.strip().lower()).day_first


def with_year(day_and_month: str, near: date) -> str:
    """The day as a whole date, in the year that puts it nearest to another."""
    spellings = (f"{day_and_month} {near.year + step}" for step in (0, 1, -1))
    return min(spellings, key=lambda text: abs((day_in(text) or date.min) - near))


class DateParser:
    """Parses one file's dates, and remembers what they have shown about their order."""

    def __init__(self, order: DateOrder | None = None, *, has_option: bool = True) -> None:
        self.order = order
        self._has_option = has_option
        self._examples: dict[str, str] = {}
        self._spellings: set[_Spelling] = set()  # of the dates whose order nothing states

    def parse(
        self, cells: pl.Series, place: Callable[[int], str], stated_order: DateOrder | None = None
    ) -> tuple[pl.Series, pl.Series]:
        """The dates, and which cells are unreadable. `place(row)` says where a row is, for messages."""
        if cells.dtype == pl.Date or isinstance(cells.dtype, pl.Datetime):
            if getattr(cells.dtype, "time_zone", None):
                cells = cells.dt.convert_time_zone("Asia/Kolkata")
            days = cells.dt.date()
            impossible = ~days.is_between(date.min, date.max).fill_null(True)
            return days.set(impossible, None), impossible
        cells = cells.cast(pl.String)
        order = self.order or stated_order
        rows = cells.arg_unique()
        distinct = cells.gather(rows)
        texts = with_western_digits(tidy(distinct)).str.to_lowercase()
        spellings = [_read(text or "") for text in texts]
        if order is None:
            for row, spelling in zip(rows, spellings, strict=True):
                if (sign := _sign(spelling)) and sign not in self._examples:
                    self._examples[sign] = f"{quoted(cells[row].removesuffix(' 00:00:00'))} ({place(row)})"
            self._spellings.update(spelling for spelling in spellings if spelling.day_first or spelling.year_first)
            self._refuse_month_first()
        days = pl.Series([spelling.date_in(order) for spelling in spellings], dtype=pl.Date)
        unreadable = distinct.filter(texts.is_not_null() & days.is_null())
        return spread(cells, distinct, days), among(cells, unreadable)

    def finish(self) -> list[str]:
        """Notes on the order, once every date has been seen."""
        seen = self._examples
        if {"day-first", "sheet either"} <= seen.keys() and not {"either", "sheet sure"} & seen.keys():
            raise KalbhavError(
                f"A spreadsheet seems to have swapped day and month: days after the 12th are text, such as "
                f"{seen['day-first']}, and all others became date cells, such as {seen['sheet either']}. "
                + self._way_out("Add --date-order swapped to swap them back, or --date-order day-first to keep them.")
            )
        if self._has_option:
            self._refuse_likelier_order()
        if "either" in seen and "day-first" not in seen:
            return [f"Dates such as {seen['either']} were read day first; the file does not show their order."]
        return []

    def _refuse_likelier_order(self) -> None:
        """Read day first, 25-03-17 and 25-03-18 are a year apart. They are more likely two days running."""
        usual = {spelling.day_first or date.min for spelling in self._spellings}
        today = clock.today()
        orders: dict[DateOrder, str] = {"year-first": "yy-mm-dd", "month-first": "mm/dd/yyyy"}
        for order, shape in orders.items():
            days = [day for spelling in self._spellings if (day := spelling.date_in(order))]
            if not days or len(days) < len(self._spellings) or max(days) > today:
                continue
            is_closer = len(usual) > 1 and (max(days) - min(days)) * _FAR_CLOSER < max(usual) - min(usual)
            is_newer = (today - min(days)).days < _RECENT_DAYS and (today - max(usual)).days > _OLD_DAYS
            if is_closer or is_newer:
                raise KalbhavError(
                    f"Read day first, its dates run from {min(usual)} to {max(usual)}; as {shape}, from {min(days)} to "
                    f"{max(days)}. Add --date-order {order} for the latter, or --date-order day-first."
                )

    def _refuse_month_first(self) -> None:
        seen = self._examples
        if "month-first" in seen and "day-first" in seen:
            raise KalbhavError(
                f"Its dates mix two orders: {seen['day-first']} is day-first and {seen['month-first']} is month-first. "
                + self._way_out(
                    "Mend them, or add --date-order day-first or --date-order month-first to leave out those that "
                    "do not fit."
                )
            )
        if "month-first" in seen:
            raise KalbhavError(
                f"The date {seen['month-first']} is month-first, and dates are read day first. "
                + self._way_out("If all its dates are month-first, add --date-order month-first.")
            )

    def _way_out(self, with_option: str) -> str:
        return with_option if self._has_option else "Write the dates as YYYY-MM-DD."


def _sign(spelling: _Spelling) -> str | None:
    """What a spelling shows about the file's order."""
    day_first, month_first = spelling.day_first, spelling.month_first
    if spelling.from_sheet and day_first:
        return "sheet sure" if day_first.day > 12 else "sheet either" if day_first.day != day_first.month else None
    if not spelling.numeric or day_first == month_first:
        return None
    return "either" if day_first and month_first else "day-first" if day_first else "month-first"


def order_in_heading(heading: str) -> DateOrder | None:
    """The order that a heading such as `Date (mm/dd/yyyy)` states."""
    if re.search(r"(?i)(?<![-/.\w])yy[-/.]mm?[-/.]d", heading):
        return "year-first"
    return "month-first" if re.search(r"(?i)(?<![-/.\w])mm?[-/.]dd?[-/.]yy", heading) else None
