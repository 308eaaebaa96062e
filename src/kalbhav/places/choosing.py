"""Which town a market's label means. GeoNames has the better points, and India Post knows each town's district."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, product
from typing import NamedTuple

from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.towns import name_parts, name_words, outline, plain, sound, town_parts
from kalbhav.places.gazetteer import SHORTEST_OUTLINE, Area, Gazetteer, Town, gazetteer_of, state_key, table

BY_TOWN = "town"
BY_GUESS = "guess"  # a town that the name may mean, but so may another
BY_DISTRICT = "district"

SAME_PLACE_KM = 10
# A town of the right name further than this from the district's seat is a namesake. Looser matches must be nearer.
_SAME_NAME_KM, _ALIKE_NAME_KM = 160, 90
_FAR_KM = 100  # from the seat, beyond most districts
_AGREEING_KM = 20  # a town and its post office, whose point is often only its PIN code's
_SUB_YARD_KM = 130
_LARGE_TOWN = 20_000  # which no office of the same name unseats
_SHORTEST_LONE_OUTLINE = 5  # with no district to confirm it
_LOOSE = 3  # the last of `TownIndex.named`
_DISTRICT_NAMED = re.compile(r"\bdist(rict|t)?\b.*", re.IGNORECASE)


class Match(NamedTuple):
    town: Town
    located_by: str


@lru_cache(maxsize=1 << 14)
def find_market(state: str | None, district: str | None, market: str | None) -> Match | None:
    """The market's town, or else the seat of its district. Only places of the given state are considered."""
    gazetteer, label = gazetteer_of(state_key(state or "")), _DISTRICT_NAMED.sub("", market or "")
    area = gazetteer.area(district or "")
    if match := _by_name(gazetteer, label, _other_keys(state, label), area):
        return match
    # Many markets bear their district's name, and a city territory is as small as a district.
    seat = area.seat or gazetteer.listed_seat(label) or gazetteer.listed_seat(state_key(state or ""))
    return Match(seat, BY_DISTRICT) if seat else None


def keys_of(state: str | None, market: str) -> list[str]:
    """All that `find_market` may look up."""
    label = _DISTRICT_NAMED.sub("", market)
    parts = town_parts(label)
    return [*_other_keys(state, label), *name_parts(label), *parts, "".join(parts), *name_words(label)]


def _other_keys(state: str | None, label: str) -> list[str]:
    """The town in each of the market's other published names, and as the gazetteers spell it."""
    respelt = _respelt().get((state_key(state or ""), *town_parts(label)[:1]), [])
    return [*_published().get(_root(state or "", label), []), *respelt]


@cache
def _respelt() -> dict[tuple[str, ...], list[str]]:
    return {(state, town_parts(market)[0]): [plain(town)] for state, market, town in table("town_spellings.csv").rows()}


@cache
def _published() -> dict[tuple[str, str], list[str]]:
    keys = defaultdict[tuple[str, str], list[str]](list)
    for alias in (alias for alias in shipped_aliases().rows if alias.kind == "market"):
        keys[_root(alias.state or "", alias.name)] += town_parts(alias.name)[:1] + town_parts(alias.same_as)[:1]
    return dict(keys)


def _root(state: str, label: str) -> tuple[str, str]:
    aliases = shipped_aliases()
    return aliases.state(state), aliases.market(aliases.state(state), label)


def _if_large(match: Match) -> Match:
    """A piece of a name is enough for a large town. A small one may be a namesake."""
    is_doubtful = 1 < match.town.population < _LARGE_TOWN or not match.town.population
    return Match(match.town, BY_GUESS) if is_doubtful else match


def _by_name(gazetteer: Gazetteer, label: str, others: list[str], area: Area) -> Match | None:
    lead, *rest = town_parts(label) or [""]
    if rest and (match := _spelt_so(gazetteer, "".join((lead, *rest)), area)):
        return match  # "Jalgaon(Jamod)" is one town
    # "Pimpalgaon" is also published as "Pimpalgaon Baswant", and so is not just any Pimpalgaon.
    fuller = [key for key in others if key.startswith(lead) and len(key) > len(lead) + 3]
    for find, key in product(_FINDERS, dict.fromkeys((*fuller, *name_parts(label)[:1], lead, *others))):
        if match := find(gazetteer, key, area):
            return _if_large(match) if fuller and key == lead else _sub_yard(gazetteer, rest, match.town, area) or match
    for find, key in product(_FINDERS, rest):
        if match := find(gazetteer, key, area):
            # In brackets, the seat's name only says which district is meant.
            return Match(match.town, BY_DISTRICT) if match.town == area.seat and "," not in label else match
    return next((_if_large(match) for word in name_words(label) if (match := _spelt_so(gazetteer, word, area))), None)


def _sub_yard(gazetteer: Gazetteer, bracketed: list[str], lead: Town, area: Area) -> Match | None:
    """Brackets mostly hold the town of a sub-yard, as in `Lasalgaon(Vinchur)`, but may just tell namesakes apart."""
    for town, _ in filter(None, (find(gazetteer, key, area) for find, key in product(_FINDERS, bracketed))):
        is_seat = area.seat is not None and town.km_to(area.seat) <= SAME_PLACE_KM
        if not is_seat and SAME_PLACE_KM < town.km_to(lead) <= _SUB_YARD_KM:
            return Match(town, BY_GUESS)
    return None


def _spelt_so(gazetteer: Gazetteer, key: str, area: Area) -> Match | None:
    """A town or an office of that name or sound. Where the two disagree on a small town, it is a guess."""
    alike = list(_towns(gazetteer, key, area))
    town = next((towns[0] for towns in alike[:_LOOSE] if towns), None)
    offices = [office for each in gazetteer.offices_named(key, area)[:_LOOSE] for office in each]
    own = [office for office in offices if office.district == area.postal_name]
    in_town = [office for office in own if office.population]
    if town and area.seat is None:
        rivals = (other for other in alike[2] if other.km_to(town) > _AGREEING_KM)
        return Match(town, BY_GUESS if any(2 * other.population > town.population for other in rivals) else BY_TOWN)
    if town and _is_namesake(town, offices, area):
        return Match((in_town or own or [town])[0], BY_GUESS)
    if town and not in_town:
        return Match(town, BY_TOWN)
    if not (chosen := in_town or own or offices):
        return None
    like = gazetteer.towns_like(key, area.seat, _ALIKE_NAME_KM) if area.seat else []
    # Of namesakes, the one beside the district's own office.
    beside = (each for each in chain(*alike, like) if min(map(each.km_to, chosen)) <= _AGREEING_KM)
    large = (each for each in ([town] if town else like) if each.population >= _LARGE_TOWN)
    if agreed := next(chain(beside, large), None):
        return Match(agreed, BY_TOWN)
    return Match(chosen[0], BY_GUESS) if town else _one_of(chosen)


def _is_namesake(town: Town, offices: list[Town], area: Area) -> bool:
    """Far from the seat, with an office of that name elsewhere in the district or none to vouch for the town."""
    own = [office for office in offices if office.district == area.postal_name]
    is_far = area.seat is not None and town.km_to(area.seat) > _FAR_KM
    return is_far and all(town.km_to(office) > _AGREEING_KM for office in own or offices)


def _spelt_alike(gazetteer: Gazetteer, key: str, area: Area) -> Match | None:
    """A town or an office that is spelt nearly so, or else one with the same consonants."""
    like = gazetteer.towns_like(key, area.seat, _ALIKE_NAME_KM) if area.seat else []
    outlined, offices = list(_towns(gazetteer, key, area))[_LOOSE], gazetteer.offices_like(key, area)
    beside = (town for town in (*like, *outlined) if not offices or town.km_to(offices[0]) <= _AGREEING_KM)
    if agreed := next(beside, None):
        return Match(agreed, BY_TOWN)
    own = [office for office in gazetteer.offices_named(key, area)[_LOOSE] if office.district == area.postal_name]
    is_long = len(outline(sound(key))) > SHORTEST_OUTLINE
    offices = offices or [office for office in own if office.population] or (own if is_long else [])
    return _one_of(offices) if offices else None


_FINDERS = _spelt_so, _spelt_alike


def _one_of(offices: list[Town]) -> Match:
    are_together = max(map(offices[0].km_to, offices)) <= SAME_PLACE_KM
    return Match(offices[0], BY_TOWN if are_together else BY_GUESS)


def _towns(gazetteer: Gazetteer, key: str, area: Area) -> Iterator[list[Town]]:
    """As `TownIndex.named`, within reach of the seat and the nearest first. With no seat, the largest first."""
    for likeness, towns in enumerate(gazetteer.towns.named(key)):
        if seat := area.seat:
            reach = _ALIKE_NAME_KM if likeness == _LOOSE else _SAME_NAME_KM
            yield sorted((town for town in towns if town.km_to(seat) <= reach), key=seat.km_to)
        else:
            is_lone = len(towns) == 1 and len(outline(sound(key))) >= _SHORTEST_LONE_OUTLINE
            yield towns if likeness < _LOOSE or is_lone else []
