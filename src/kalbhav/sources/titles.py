"""What a title or a section line says about the rows below it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from kalbhav.runtime import limits
from kalbhav.sources.quote_columns import PRICES, VOCABULARY, hints, role_of
from kalbhav.sources.units import FOREIGN_MONEY, mentions_a_unit, names_a_unit, price_unit, tonnes_in
from kalbhav.tables.columns import Vocabulary, plain
from kalbhav.tables.dates import DATE_IN_TEXT
from kalbhav.tables.words import CONTAINER, KILOGRAM, PER, RUPEES, folded, whole

# A `measure` is a unit of which the line does not say what it measures.
STATED = ("state", "district", "market", "commodity", "variety", "date", "unit", "arrival_unit", "measure", "currency")
APART = " | "

_LABEL = re.compile(r"(?:^|[,;|(]|\s\s|\sfor\s|\s-\s|(?<=\d)[\].)]?\s)\s*((?:(?!\sfor\s)[^,;|(:\d]){1,30}):[-,|\s]*")
NUMBERING = re.compile(r"(?i)^\(?(?:\d{1,3}|[ivx]{1,4}|[a-z](?=[)\]]))[.)\]]\s*(?=[^\W\d])")
_DASHED_LABEL = re.compile(r"^([^,;|(:\d=–-]{1,30})[=–-]\s*(?=\S)")
_BETWEEN_LABELS = re.compile(r"(?<=:)[^:,;|]+(?=:)")
# The old portal: "Min,Max,Modal Price from Uttar Pradesh,Agra[Potato] from 01-Jan-2020To31-Dec-2020"
_OLD_PORTAL = re.compile(r"\bfrom\s+(?P<state>[^,\[\d]+)(?:,[^\[]*)?\[(?P<commodity>[^\]]+)\]")
_CLAUSES = re.compile(r"(?i)[;|]|,(?!\d)|\sand\s|\s&\s")
_PER_ANYTHING = re.compile(
    rf"(?:{RUPEES}\.?\s*/|(?:{RUPEES}|prices?|rates?|bhav|भाव)\.?\s*\(?(?:are |in )*{PER}\s)\s*\S"
)
_AN_AMOUNT = re.compile(rf"(?<![a-z]){RUPEES}\.?\s*\d")  # "Loading Rs 5 per bag" is no unit of the prices
_PACKING = re.compile(rf"{KILOGRAM}\.?\s*(?:/|{PER}\s)\s*{CONTAINER}")  # "50 kg per bag"
_PER, _RUPEES, _CONTAINER = whole(PER), whole(RUPEES), whole(CONTAINER)
NOT_THE_DAY = re.compile(
    r"(?i)\b(generat|download|print|export|creat|updat|retriev|access|scrap|fetch|issu|prepar)(e|ed|ion)?\b"
    r"|\b(since|till|until|up ?to|run (date|on))\b|मुद्रण|प्रिंट|छपाई"
)
_NO_CHOICE = re.compile(r"(?i)\W*(all|all \w+|select.*|)\W*")


def text_of(cells: Sequence[str | None]) -> str:
    """A row as one line. Two cells such as `Market` and `Kolar` are a label and its value."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 2 and ":" not in filled[0] and role_of(filled[0]) and not role_of(filled[1]):
        text = ": ".join(filled)
    else:  # neighbours may be one phrase that was cut at its commas
        text = APART.join(", ".join(filter(None, run)) for is_filled, run in groupby(cells, bool) if is_filled)
    return text[: 3 * limits.NAME_LENGTH]


@lru_cache(maxsize=4096)
def facts_in(text: str, vocabulary: Vocabulary = VOCABULARY) -> dict[str, str]:
    """Such as `{"market": "Kolar"}`. A date or a unit is still as written."""
    facts = {}
    if found := _OLD_PORTAL.search(text):
        facts = {name: value.strip() for name, value in found.groupdict().items()}
    for label, value in labels_in(text, vocabulary):
        role = role_of(label, vocabulary)
        if role in STATED[:5] and re.search(r"[^\W\d]", value):
            facts[role] = value
        elif role == "unit":  # no one's prices are plainly "in tonnes"
            facts["arrival_unit" if tonnes_in(value) == 1 and not _is_of_prices(value) else "unit"] = value
    if len(dates := dates_in(text)) == 1:
        facts["date"] = dates[0]
    measures = _measures(text)
    if "unit" in facts or "arrival_unit" in facts:
        measures.pop("measure", None)
    return {name: value for name, value in (measures | facts).items() if not _NO_CHOICE.fullmatch(value)}


def labels_in(text: str, vocabulary: Vocabulary = VOCABULARY) -> list[tuple[str, str]]:
    """Each `label: value`."""
    text = NUMBERING.sub("", text)
    if ":" not in text and (dashed := _DASHED_LABEL.match(text)) and role_of(dashed[1].strip(), vocabulary):
        text = f"{dashed[1]}:{text[dashed.end() :]}"
    text = _BETWEEN_LABELS.sub(_with_label_set_off, text)
    labels = list(_LABEL.finditer(text))
    return [
        (
            label[1].strip(),
            text[label.end() : following.start() if following else None].partition(APART)[0].strip(" ,;|"),
        )
        for label, following in zip(labels, [*labels[1:], None], strict=False)
    ]


def _with_label_set_off(between: re.Match[str]) -> str:
    """In `Market: Kolar Crop: Onion`, only the word shows where a label starts."""
    words = between[0].split()
    for length in range(1, min(len(words), 4)):
        if role_of(label := " ".join(words[-length:])) and not re.search(r"\S\s\s+\S|\sfor\s|\s-\s", between[0]):
            return f"{' '.join(words[:-length])}; {label}"
    return between[0]


def dates_in(text: str) -> list[str]:
    """The different dates, but for that on which the page was printed."""
    text, start, dates = folded(text), 0, dict[str, None]()
    for found in DATE_IN_TEXT.finditer(text):
        if not NOT_THE_DAY.search(text[start : found.start()].rpartition(APART)[2] or text[start : found.start()]):
            dates[found[0]] = None
        start = found.end()
    return list(dates)


def _is_of_prices(clause: str) -> bool:
    text = plain(clause)
    return bool(hints(clause) & set(PRICES) or _RUPEES.search(text) or _PER.search(text) or "/" in text)


def _clauses(text: str) -> Iterator[str]:
    """A clause also ends where the talk turns from arrivals to prices, or back."""
    for clause in _CLAUSES.split(text):
        start, subject = 0, None
        for word in re.finditer(r"[^\s/(:.-]+", clause):
            role = None if _RUPEES.fullmatch(plain(word[0])) or len(word[0]) < 2 else role_of(word[0])
            if role in ("modal_price", "arrivals_tonnes"):
                if subject not in (None, role):
                    yield clause[start : word.start()].strip(" ,/(-")
                    start = word.start()
                subject = role
        yield clause[start:].strip(" ,")


def _measures(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for clause in _clauses(DATE_IN_TEXT.sub(" ", folded(text))):
        words = plain(clause)
        of_prices = _is_of_prices(clause)
        if _AN_AMOUNT.search(words):
            continue
        if (money := FOREIGN_MONEY.search(words)) and (of_prices or len(money[0]) <= 3):
            found["currency"] = clause
        elif not of_prices and "arrivals_tonnes" in hints(clause):
            # "Arrivals 420 quintals" is a total.
            if mentions_a_unit(clause) and (_CONTAINER.search(words) or not re.search(r"[1-9]", clause)):
                found["arrival_unit"] = clause
        elif mentions_a_unit(clause) or (
            _PER_ANYTHING.search(words) and names_a_unit(clause) and not re.search("day|week|market", words)
        ):
            if not of_prices or _PACKING.search(words):
                found["measure"] = clause
            elif price_unit(found.setdefault("unit", clause)) != price_unit(clause):
                found["unit"] += f", {clause}"  # two units for one column of prices, which is then no known one
    return found
