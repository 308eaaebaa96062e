"""What a title or a section line says about the rows below it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from kalbhav.runtime import limits
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.units import names_a_unit
from kalbhav.tables.dates import DATE_IN_TEXT

STATED = ("state", "district", "market", "commodity", "variety", "date", "unit")
APART = " | "

_LABEL = re.compile(r"(?:^|[,;|(]|\s\s|\sfor\s|\s-\s)\s*((?:(?!\sfor\s)[^,;|(:\d]){1,30}):[-,|\s]*")
# The old portal: "Min,Max,Modal Price from Uttar Pradesh,Agra[Potato] from 01-Jan-2020To31-Dec-2020"
_OLD_PORTAL = re.compile(r"\bfrom\s+(?P<state>[^,\[\d]+)(?:,[^\[]*)?\[(?P<commodity>[^\]]+)\]")
_PRICE_UNIT = re.compile(
    r"(?i)(?:\b(?:rs|rupees|inr|prices?|rates?|bhav)\b|₹|भाव)\.?\s*\(?(?:are |in )*"
    r"((?:/|per\b|प्रति)\s*(?:\d+\s*)?[^\s\d,;)]+)"
)
_NOT_THE_DAY = re.compile(r"(?i)\b(generated|downloaded|printed|exported|created|updated|since|till|until|up ?to)\b")
_NO_CHOICE = re.compile(r"(?i)\W*(all|all \w+|select.*|)\W*")


def text_of(cells: Sequence[str | None]) -> str:
    """A row as one line. Two cells such as `Market` and `Kolar` are a label and its value."""
    filled = [cell for cell in cells if cell]
    if (
        len(filled) == 2
        and ":" not in filled[0]
        and VOCABULARY.meaning(filled[0])
        and not VOCABULARY.meaning(filled[1])
    ):
        text = ": ".join(filled)
    else:  # neighbours may be one phrase that was cut at its commas
        text = APART.join(", ".join(filter(None, run)) for is_filled, run in groupby(cells, bool) if is_filled)
    return text[: 3 * limits.NAME_LENGTH]


@lru_cache(maxsize=4096)
def facts_in(text: str) -> dict[str, str]:
    """Such as `{"market": "Kolar"}`. A date or a unit is still as written."""
    facts = {}
    if found := _OLD_PORTAL.search(text):
        facts = {name: value.strip() for name, value in found.groupdict().items()}
    labels = list(_LABEL.finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        meaning = VOCABULARY.meaning(label[1].strip())
        value = text[label.end() : following.start() if following else None].partition(APART)[0].strip(" ,;|")
        if meaning and meaning[0] in STATED and meaning[0] != "date":
            facts[meaning[0]] = value
    dates = set(DATE_IN_TEXT.findall(text))
    if len(dates) == 1 and not _NOT_THE_DAY.search(text):
        facts["date"] = dates.pop()
    if (
        (found := _PRICE_UNIT.search(text))
        and names_a_unit(found[1])
        and not re.search("(?i)day|week|market", found[1])
    ):
        facts["unit"] = found[1]
    return {name: value for name, value in facts.items() if not _NO_CHOICE.fullmatch(value)}
