"""Headers with several prices a row: days, crops or markets across, or tables side by side."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise, zip_longest

from kalbhav.sources.known_names import crops_named
from kalbhav.sources.quote_columns import FIGURES, PRICES, hints, role_of
from kalbhav.sources.units import is_a_unit
from kalbhav.tables.columns import Vocabulary, plain
from kalbhav.tables.containers.grid import Row
from kalbhav.tables.dates import DATE_IN_TEXT, DAY_AND_MONTH, with_year
from kalbhav.tables.months import MONTH
from kalbhav.tables.words import folded

NUMBER = r"^\W*(?i:rs|inr)?\W*\d"
_BESIDE_A_DATE = re.compile(r"(?i)\d\d:\d\d:\d\d\S*|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bas on\b")
_MONTH_AND_YEAR = re.compile(rf"(?i)(?<![a-z])({MONTH})[-\s,']*(20\d\d)")
_NO_NAME = re.compile(
    rf"^(?:{MONTH}|(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?)\b|^\W*\d|^.{{0,2}}$|\b(?:retail|wholesale|today"
    r"|yesterday|previous|prev|last|current|change|msp|total|average|avg|open|opening|close|closing|sl|sr|no|code|id"
    r"|week|amount|value|remarks?|unnamed|column)\b"
)
_FEWEST_DAY_NUMBERS = 5

Columns = dict[int, str]  # headings by position


@dataclass(frozen=True)
class Layout:
    """Each block, with the shared columns, is an ordinary table. Its key is that table's `role`."""

    shared: Columns
    blocks: list[tuple[str | None, Columns]] = field(default_factory=list)
    role: str | None = None


@dataclass(frozen=True)
class Setting:
    """What is known outside the header."""

    vocabulary: Vocabulary
    titles: Sequence[str]
    supplied: Collection[str]
    told: str | None  # what the user says that the headings name
    market: str | None


def layout_of(row: Row, setting: Setting, is_stacked: bool = False) -> Layout | None:
    headings = {at: heading for at, heading in enumerate(row) if heading}
    layout = _side_by_side(headings, setting) or _days_across(headings, setting) or _names_across(headings, setting)
    if layout and is_stacked:  # a title with several cells is no row of groups
        figures = {tuple(map(role_of, columns.values())) for _, columns in layout.blocks}
        is_regular = len(figures) == 1 and len(set(layout.shared.values())) == len(layout.shared)
        return layout if layout.role and len(layout.blocks) > 1 and is_regular else None
    return layout


def stacked(upper: Row, lower: Row, vocabulary: Vocabulary) -> Row | None:
    """`Onion` over `Min` and `Max` as `Onion Min` and `Onion Max`."""
    if sum(map(bool, upper)) < 2 or any(re.fullmatch(r"[\d.,]+", cell) for cell in lower if cell):
        return None
    headings, group = [], None
    for top, bottom in zip_longest(upper, lower):
        group, bottom = top or group, (bottom or "").strip("-–—") or None
        is_part = group and bottom and role_of(bottom, vocabulary) in (None, *FIGURES)
        is_part = is_part and role_of(group, vocabulary) in (None, *FIGURES)
        headings.append(f"{group} {bottom}" if is_part else bottom or top)
    return tuple(headings)


def _side_by_side(headings: Columns, setting: Setting) -> Layout | None:
    roles = {at: role_of(heading, setting.vocabulary) for at, heading in headings.items()}
    kinds = {at: roles[at] or heading for at, heading in headings.items()}
    for at in headings:
        starts = [other for other in headings if other >= at and kinds[other] == kinds[at]]
        if len(starts) > 1:
            spans = pairwise([*starts, max(headings) + 1])
            blocks = [{other: text for other, text in headings.items() if start <= other < end} for start, end in spans]
            found = [{roles[other] for other in block} for block in blocks]
            named = set.intersection(*found)
            if named & {*PRICES} and named & {"commodity", "market", "date", "variety"}:
                shared = {other: text for other, text in headings.items() if other < at}
                return Layout(shared, [(None, block) for block in blocks])
    return None


def _figure(rest: str) -> str | None:
    """What is left of a heading without its key, as a figure's heading."""
    rest = rest.strip(" -_:,/")
    if not re.search(r"\w|₹", rest):
        return "Price"
    if role_of(rest) in FIGURES:
        return rest
    return f"Price ({rest.strip('()')})" if is_a_unit(rest) else None


def _layout(headings: Columns, keyed: dict[int, tuple[str, str]], role: str) -> Layout:
    blocks: dict[str, Columns] = {}
    for at, (key, figure) in keyed.items():
        blocks.setdefault(key, {})[at] = figure
    shared = {at: heading for at, heading in headings.items() if at not in keyed}
    if not shared and 0 not in keyed:  # an empty corner
        shared = {0: "Column 1"}
    return Layout(shared, list(blocks.items()), role)


def _roles(headings: Columns, setting: Setting) -> set[str | None]:
    return {role_of(heading, setting.vocabulary) for heading in headings.values()}


def _is_told(heading: str, setting: Setting) -> bool:
    meaning = setting.vocabulary.meaning(heading)
    return setting.vocabulary.ignores(heading) or bool(meaning and meaning[0] in setting.vocabulary.named)


def _days_across(headings: Columns, setting: Setting) -> Layout | None:
    keyed = {}
    years = re.findall(r"(?<!\d)20\d\d(?!\d)", " ".join(setting.titles))
    near = date(int(years[-1]), 7, 1) if years else None
    for at, heading in headings.items():
        text = folded(heading)
        if _is_told(heading, setting):
            continue
        if len(days := DATE_IN_TEXT.findall(text)) == 1:
            if figure := _figure(_BESIDE_A_DATE.sub("", text.replace(days[0], " "))):
                keyed[at] = days[0], figure
        elif found := DAY_AND_MONTH.fullmatch(text):
            keyed[at] = with_year(found[1], near) if near else found[1], "Price"
    layout = _layout(headings, keyed, "date") if keyed else _day_numbers(headings, setting)
    if layout is None:
        return None
    roles = _roles(layout.shared, setting)
    is_wide = len(layout.blocks) > 1 or (roles & {"market", "commodity"} and "modal_price" not in roles)
    return layout if is_wide and "date" not in roles else None


def _day_numbers(headings: Columns, setting: Setting) -> Layout | None:
    numbers = {at: int(text) for at, text in headings.items() if re.fullmatch(r"\d\d?", text) and 0 < int(text) < 32}
    if len(numbers) < _FEWEST_DAY_NUMBERS or list(numbers.values()) != sorted(set(numbers.values())):
        return None
    roles = _roles(headings, setting)
    if {"month", "year"} <= roles:
        return _layout(headings, {at: (str(day), "Price") for at, day in numbers.items()}, "day")
    months = _MONTH_AND_YEAR.findall(" ".join(setting.titles))
    if not months or not roles & {"market", "commodity"}:
        return None
    return _layout(headings, {at: (f"{day} {' '.join(months[-1])}", "Price") for at, day in numbers.items()}, "date")


def _name_and_figure(heading: str) -> tuple[str, str]:
    """Of `Onion`, `Onion (Rs/kg)`, `Onion min price` or `Rate (Onion)`."""
    cuts = [gap.start() for gap in re.finditer(r"[\s_]+|(?<=\S)\(", heading)][:8]
    for cut in cuts:
        if not crops_named(heading) and (figure := _figure(heading[cut:])) and not role_of(heading[:cut]):
            return heading[:cut].strip(" -:"), figure
    for cut in reversed(cuts):
        name = re.sub(r"^\((.*)\)$|^of ", r"\1", heading[cut:].strip(" -_:"))
        if role_of(heading[:cut]) in FIGURES and name and not _figure(name) and name.count("(") == name.count(")"):
            return name, heading[:cut]
    return heading, "Price"


def _names_across(headings: Columns, setting: Setting) -> Layout | None:
    roles = _roles(headings, setting)
    if {"commodity", "market"} <= roles and not setting.told:
        return None
    parts = {at: _name_and_figure(heading) for at, heading in headings.items() if not _is_told(heading, setting)}
    keyed = {at: part for at, part in parts.items() if not role_of(part[0]) and not _NO_NAME.search(plain(part[0]))}
    names = {name for name, _ in keyed.values()}
    others = _roles({at: heading for at, heading in headings.items() if at not in keyed}, setting)
    if not names:
        return None
    if setting.told:
        return _layout(headings, keyed, setting.told) if others - {None} or 0 not in keyed else None
    crops = {name for name in names if crops_named(name)} if "commodity" not in roles else set()
    is_placed = bool(others & {"date", "market", "day"})
    if len(crops) * 2 >= len(names) and (len(crops) > 1 or (is_placed and not others & {*PRICES})):
        return _layout(headings, keyed, "commodity")
    # Markets are in no list, so all else must point to them.
    is_bare = all(figure.startswith("Price") for _, figure in keyed.values()) or len(keyed) >= 2 * len(names)
    lacks_market = "market" not in {*others, *setting.supplied} or plain(setting.market or "") in map(plain, names)
    has_crop = "commodity" in {*others, *setting.supplied} or "unnamed" in setting.supplied
    are_names = len(names) > 1 and is_bare and not any(hints(name) - {"market"} for name in names)
    if are_names and lacks_market and has_crop and others & {"date", "day", "commodity"} and not others & {*FIGURES}:
        return _layout(headings, keyed, "market")
    return None
