"""What the user may say about a file, and how a message offers it. Names, date and units fill in only what the file
itself does not say."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypedDict, get_args

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.quote_columns import NAMES, VOCABULARY, role_of
from kalbhav.sources.units import PRICE_UNITS, given_units, price_unit, tonnes_in
from kalbhav.tables.cells import quoted
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.dates import DateOrder

# Besides a column, these can hold names: `--column sheets=market`.
NAME_HOLDERS = ("headings", "lines", "sheets")


class Options(TypedDict, total=False):
    state: str | None
    market: str | None
    commodity: str | None
    date: datetime.date | None
    unit: str | None
    date_order: DateOrder | None
    sheet: str | None
    source: str | None
    arrival_unit: str | None
    columns: Mapping[str, str] | None  # role: heading
    ignore: Sequence[str] | None  # headings, or words of a title
    trust_prices: bool
    unnamed: str | None  # what to call a state, market or commodity that nothing names


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unknown option {min(unknown)!r}. Choose from {', '.join(Options.__annotations__)}.")
    for name, value in options.items():
        if isinstance(value, str) and not (0 < len(value.strip()) <= limits.NAME_LENGTH and value.isprintable()):
            raise KalbhavError(f"--{name.replace('_', '-')} {quoted(value)} is not a name. Give a short, plain one.")
    if options.get("date_order") not in (None, *get_args(DateOrder)):
        raise KalbhavError(f"--date-order must be one of {', '.join(get_args(DateOrder))}.")
    for unit in given_units(options.get("unit")).values():
        if price_unit(unit) is None:
            raise KalbhavError(f"--unit {quoted(unit)} is not a known unit. Use {PRICE_UNITS}.")
    if (weight := options.get("arrival_unit")) and tonnes_in(weight) is None:
        raise KalbhavError(f"--arrival-unit {quoted(weight)} is not a weight. Use kg, quintal, tonne or '50 kg'.")
    for holder in NAME_HOLDERS:
        if holder in (options.get("columns") or {}) and names_in(holder, options) not in NAMES:
            raise KalbhavError(f"The {holder} can hold only names: {', '.join(NAMES)}.")


def named_columns(pairs: Sequence[str]) -> dict[str, str]:
    """From `ROLE=HEADING`, as typed."""
    named = {}
    for pair in pairs:
        role, _, heading = (part.strip() for part in pair.partition("="))
        if not (role and heading) or role.lower() in named:
            raise KalbhavError(f"--column {quoted(pair)} must be ROLE=HEADING, such as price=Rate, once for each role.")
        named[role.lower()] = heading
    return named


def names_in(holder: str, options: Options) -> str | None:
    """What the user says that a file's headings, lines or sheets name."""
    return role_of((options.get("columns") or {}).get(holder))


def ignored(options: Options) -> Sequence[str]:
    given = options.get("ignore") or ()
    return [given] if isinstance(given, str) else given


def vocabulary_of(options: Options) -> Vocabulary:
    named = {role: heading for role, heading in (options.get("columns") or {}).items() if role not in NAME_HOLDERS}
    if not named and not ignored(options):
        return VOCABULARY
    return Vocabulary(list(VOCABULARY.columns.values()), named, ignored(options))


def column_flag(role: str, heading: str) -> str:
    return f'--column "{role_word(role)}={_typable(heading)}"'


def ignore_flag(heading: str) -> str:
    return f'--ignore "{_typable(heading)}"'


def role_word(role: str) -> str:
    return {"modal_price": "price", "arrivals_tonnes": "arrivals"}.get(role) or role.removesuffix("_price")


def _typable(heading: str) -> str:
    """Safe between double quotes in any shell. A heading is matched by its words, so signs can go."""
    text = "".join(letter if letter.isprintable() else " " for letter in re.sub("[\u200c\u200d]", "", heading))
    return " ".join(re.sub(r'["$`\\!%]', " ", text).split())


def in_keywords(message: str) -> str:
    """A message's flags as Python's keywords."""
    message = re.sub(r'--column "?(\w+)=((?<=\w=)[^"]+(?=")|\w+)"?', r'columns={"\1": "\2"}', message)
    message = re.sub(r'--ignore ("[^"]*")', r"ignore=[\1]", message)
    message = message.replace("} columns={", ", ").replace("] ignore=[", ", ")
    message = message.replace("--trust-prices", "trust_prices=True")

    def keyword(found: re.Match[str]) -> str:
        value = (found[2] or "").strip(' "')
        return found[1].replace("-", "_") + (f'="{value}"' if value else "=")

    values = r'"[^"]*"|NAME|YYYY-MM-DD|kg|quintal|tonne|\w+-first|swapped'
    flags = "date-order|arrival-unit|state|market|commodity|date|unit|sheet|source|origin"
    return re.sub(rf"--({flags})\b( (?:{values}))?", keyword, message.replace("NAME --", "NAME, --"))


@contextmanager
def speaking_python() -> Iterator[None]:
    try:
        yield
    except KalbhavError as error:
        error.args = (in_keywords(str(error)),)
        raise
