"""Columns under unknown headings. One that plainly holds what the table lacks is read; one that may contradict what
was read stops the reading."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.known_names import crops_named, state_named
from kalbhav.sources.options import column_flag, ignore_flag, role_word
from kalbhav.sources.quote_columns import PRICES, hints
from kalbhav.sources.refusals import has_date_parts
from kalbhav.sources.report import Report
from kalbhav.sources.titles import NOT_THE_DAY, facts_in
from kalbhav.sources.units import FOREIGN_MONEY, is_a_unit
from kalbhav.sources.wholesale import NOT_WHOLESALE, WHOLESALE
from kalbhav.tables.cells import matching, parse_text, per_spelling, quoted
from kalbhav.tables.columns import Vocabulary, plain
from kalbhav.tables.dates import DATE_IN_TEXT, day_in
from kalbhav.tables.header import Header, Table
from kalbhav.tables.words import CONTAINER, PER, RUPEES, folded

NUMBER, TEXT = "number", "text"

_JUDGED = 200  # different cells of a column
_MOST = 0.6
_NUMBER = re.compile(r"(?i)\W*(?:rs|inr)?\W*\d[\d,.\s]*(?:e[-+]?\d+)?\W*")
_CODE = re.compile(r"\b(id|code|cd|lgd|pin|pincode)\b|कोड")
_SERIAL = re.compile(r"^\W*(s|sl|sr|sno|slno|srno|no|serial|row|index|id|unnamed|column|\W*$)\b|क्र|अनु|ಕ್ರ|ક્રમ")
_ABOUT_A_PLACE = re.compile(r"\b(type|category|class|group|fee|status|address|phone|trend|origin|from)\b")
_SO_MANY = re.compile(rf"(?i)\d+\s*{CONTAINER}")
_MONEY = re.compile(r"(?i)(us|u\.s\.) ?(dollars?|\$)|euros?|(\w+ )?taka|(nepal|pakistan|sri lanka)\w* rupees?")
_PACK_SIZES = 4
_WEIGHT = re.compile(r"\b(weight|wt)\b|वजन")
_PACK = re.compile(r"\b(pack\w*|size|basis|measure\w*|per)\b")


@dataclass(frozen=True)
class Spare:
    """An unused column with something in it."""

    position: int
    heading: str
    examples: list[str]
    holds: str  # a role, NUMBER or TEXT

    @property
    def is_serial(self) -> bool:
        return self.holds == NUMBER and bool(_SERIAL.search(plain(self.heading)))

    @property
    def is_code(self) -> bool:
        return bool(_CODE.search(plain(self.heading)))

    def __str__(self) -> str:
        more = ", ..." if len(self.examples) > 3 else ""
        return f"{quoted(self.heading)} ({', '.join(map(quoted, self.examples[:3]))}{more})"


def spare_columns(table: Table, vocabulary: Vocabulary) -> list[Spare]:
    unused = {at: heading for at, heading in table.header.unused().items() if not vocabulary.ignores(heading)}
    if not unused:
        return []
    body = table.body if table.body.keyed else table.body.where(table.body.filled() > 1)
    spares = []
    for at, heading in unused.items():
        cells = body.column(at).drop_nulls().unique(maintain_order=True).head(_JUDGED)
        if examples := parse_text(cells).drop_nulls().to_list():
            spares.append(Spare(at, heading, examples, _holds(heading, examples, table.header)))
    return spares


def _holds(heading: str, examples: list[str], header: Header) -> str:
    def mostly(test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in examples) >= _MOST * len(examples)

    hinted, words = hints(heading), plain(heading)
    if mostly(lambda text: DATE_IN_TEXT.match(folded(text)) and day_in(folded(text))):
        return "date"
    if mostly(_NUMBER.fullmatch):
        is_pack = _PACK.search(words) or (_WEIGHT.search(words) and len(examples) == 1)
        return "unit" if is_pack and not hinted & {*PRICES} and len(examples) <= _PACK_SIZES else NUMBER
    if any(FOREIGN_MONEY.fullmatch(plain(text)) and len(text) <= 3 for text in examples) or mostly(_MONEY.fullmatch):
        return "currency"
    if mostly(lambda text: re.fullmatch(rf"(?:{NOT_WHOLESALE}|{WHOLESALE})( \w+)?", plain(text))):
        return "price_type"
    # "250 bags" and "340 kg", "615 kg" and so on are quantities.
    is_quantity = mostly(_SO_MANY.match) or sum(text[0].isdigit() for text in examples) > _PACK_SIZES
    if (mostly(is_a_unit) and not is_quantity) or ("unit" in hinted and not _CODE.search(words)):
        return "arrival_unit" if "arrivals_tonnes" in hinted else "unit"
    if "market" in hinted and not (_ABOUT_A_PLACE.search(words) or _CODE.search(words)):
        return "market"
    if mostly(lambda text: state_named(text, codes="state" in hinted)):
        return "state"
    return "commodity" if "commodity" not in header and mostly(crops_named) else TEXT


def adopted(spares: list[Spare], header: Header, supplied: Collection[str]) -> dict[str, Spare]:
    """The roles that nothing else fills, each with the one column that fits it."""
    found = {}
    for role in ("date", "state", "market", "commodity", "unit", "arrival_unit", "price_type"):
        fits = [spare for spare in spares if spare.holds == role and not _is_printing_day(spare)]
        if len(fits) != 1 or role in header or role in supplied or (role == "date" and has_date_parts(header)):
            continue
        # "Packing: 50 kg bag" need not be what the price is for.
        is_headed = "unit" in hints(fits[0].heading) or re.search("measure|basis", plain(fits[0].heading))
        if "unit" not in role or (is_headed and all(map(is_a_unit, fits[0].examples))):
            found[role] = fits[0]
    return found


def units_in_remarks(table: Table, spares: list[Spare], report: Report) -> dict[str, pl.Series]:
    """A cell such as `per 20 kg` says what its row's price is for, whatever its heading."""

    def units(texts: pl.Series) -> pl.Series:
        return pl.Series([facts_in(text).get("unit") for text in texts], dtype=pl.String)

    found = {}
    for spare in spares:
        if spare.holds in (TEXT, "unit") and not hints(spare.heading) & {*PRICES, "arrivals_tonnes"}:
            cells = parse_text(table.body.column(spare.position))
            saying = cells.set(~matching(cells, rf"(?i)(^|\s){PER}\s|{RUPEES}\.? ?/"), None)
            if (stated := per_spelling(saying, units)).count():
                found[f"the column {quoted(spare.heading)}"] = stated
                report.ignored.pop(spare.heading, None)
    return found


def check_spares(
    spares: list[Spare], header: Header, read: Mapping[str, pl.Series], given: Collection[str], assumed: Collection[str]
) -> None:
    """`read` is the rows as they were read, `given` the options, and `assumed` the units that nothing stated."""
    for spare in spares:
        role = spare.holds
        if role == "currency":
            raise KalbhavError(
                f"Its column {spare} seems to give a currency other than rupees. Convert the prices to rupees or, if "
                f"that is not their currency, add {ignore_flag(spare.heading)}."
            )
        if role in ("unit", "arrival_unit"):
            for unit in ("unit", "arrival_unit") if role == "unit" else (role,):
                if unit in assumed:
                    what, flag = ("prices", '--unit "20 kg"') if unit == "unit" else ("arrivals", "--arrival-unit kg")
                    raise KalbhavError(
                        f"Its column {spare} seems to give a unit, and nothing else gives that of the {what}. If it is "
                        f"theirs, add {column_flag(unit, spare.heading)}. If not, add {ignore_flag(spare.heading)}, or "
                        f"give their unit, such as {flag}."
                    )
        elif role in read and role not in header and _contradicts(spare, read[role], role in given):
            raise KalbhavError(
                f"Its column {spare} seems to give the {role}, and was not used. If it does, add "
                f"{column_flag(role, spare.heading)}. If not, add {ignore_flag(spare.heading)}."
            )


def check_no_price_is_missed(spares: list[Spare], header: Header, between_bounds: Collection[int]) -> None:
    """A table with no known price column gives midpoints or only arrivals, but not while its price may lie unread."""
    has_bounds = "min_price" in header and "max_price" in header
    likely = [
        spare
        for spare in spares
        if spare.holds == NUMBER and not (spare.is_serial or spare.is_code)
        if not has_bounds or spare.position in between_bounds
    ]
    if likely and "modal_price" not in header:
        result = "take the midpoint of the minimum and maximum" if has_bounds else "store only arrivals"
        raise KalbhavError(
            f"No heading names the day's usual price, but the column {likely[0]} may be it. If so, add "
            f"{column_flag('modal_price', likely[0].heading)}. To {result}, add "
            f"{' '.join(ignore_flag(spare.heading) for spare in likely)}."
        )


def candidates(spares: list[Spare], role: str) -> str:
    """For a refusal: the columns that might fill a role."""
    fits = [spare for spare in spares if spare.holds == role] or [
        spare for spare in spares if spare.holds == TEXT and role != "date"
    ]
    if not fits:
        return ""
    heading = fits[0].heading if len(fits) == 1 else "HEADING"
    columns = " or ".join(map(str, fits[:4]))
    return f" If the column {columns} gives the {role_word(role)}, add {column_flag(role, heading)} instead."


def _is_printing_day(spare: Spare) -> bool:
    # A record is created on its day of trade, unless it was copied later.
    return spare.holds == "date" and bool(NOT_THE_DAY.search(plain(spare.heading).replace("created", "")))


def _contradicts(spare: Spare, read: pl.Series, is_given: bool) -> bool:
    """An option settles a column that says one thing throughout, but not one that tells rows apart."""
    if _is_printing_day(spare):
        return False
    meanings = {"date": lambda text: day_in(folded(text)), "state": lambda text: state_named(text, codes=True)}
    meaning = meanings.get(spare.holds, plain)
    found = {meaning(text) for text in spare.examples}
    used = {meaning(str(value)) for value in read.drop_nulls().unique()}
    return not found <= used and (len(found) > 1 or not is_given or spare.holds == "state")
