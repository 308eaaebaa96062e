"""The geometry of a state or national price's chart, and of its map of dots."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from statistics import median

from kalbhav.answers.catalog import Market, Place
from kalbhav.answers.facts import DayAhead, Direction
from kalbhav.answers.price_map import Dot
from kalbhav.answers.regional import Regional
from kalbhav.web.charts import Frame, Mark

_BOX = 58, 12, 334, 170
_TICKS = 4
MAP_WIDTH, _MAP_HEIGHT, _MARGIN = 340, 360, 16
_LEAST_DEGREES = 1.0
_MOST_LABELS, _LABEL_ROOM = 8, (96, 26)
_CROWDED = 150  # dots, above which they are drawn smaller
# Each from its centre, with the half-width `r`. The shape says what the colour does.
_SHAPES: dict[Direction, str] = {
    "steady": "m-{h} -{h}h{r}v{r}h-{r}z",
    "down": "m-{r} -{r}h{d}l-{r} {d}z",
    "up": "m-{r} {r}h{d}l-{r} -{d}z",
}


@dataclass(frozen=True, slots=True)
class PriceChart:
    past: str  # broken where too few markets reported
    last: Mark
    band: str
    likely: str
    gridlines: list[Mark]
    ticks: list[tuple[int, date]]


def price_chart(prices: Regional, days: int, ahead: Sequence[DayAhead] = (), every: int = 1) -> PriceChart:
    """Day 0 is the origin. `every` thins a long history to one day in so many."""
    history = {(day - prices.origin).days: price for day, price in prices.history(days)}
    past = [(day, price) for day, price in history.items() if (day + 1) % every == 0]
    last = past[-1]
    low, likely, high = ([(row.step, getattr(row, name)) for row in ahead] for name in ("low", "likely", "high"))
    first, end = past[0][0], max([last, *low])[0]
    frame = Frame((first, end), [price for _, price in (*past, *low, *high)], _BOX)
    runs = groupby(enumerate(past), lambda each: each[1][0] - every * each[0])
    path = "".join(f"M{frame.points(point for _, point in run)}h0" for _, run in runs)
    marks = sorted({round(first + (end - first) * tick / (_TICKS - 1)) for tick in range(_TICKS)})
    ticks = [(frame.x(day), date.fromordinal(prices.origin.toordinal() + day)) for day in marks]
    band = frame.points([last, *high, *reversed(low)])
    return PriceChart(path, frame.mark(*last), band, frame.points([last, *likely]), frame.gridlines(), ticks)


@dataclass(frozen=True, slots=True)
class DotMap:
    height: int
    by_price: dict[Direction, str]
    by_move: dict[Direction, str]
    labels: list[tuple[int, int, Market | Place]]  # with no borders, only names tell where the reader is


def shape(kind: Direction, half_width: int = 6) -> str:
    return _SHAPES[kind].format(r=half_width, d=2 * half_width, h=f"{half_width / 2:g}")


def dot_map(dots: Sequence[Dot], name_states: bool) -> DotMap:
    latitudes, longitudes = [dot.latitude for dot in dots], [dot.longitude for dot in dots]
    north, middle = max(latitudes), (min(longitudes) + max(longitudes)) / 2
    narrowing = math.cos(math.radians(median(latitudes)))
    wide, tall = (max(longitudes) - min(longitudes)) * narrowing, north - min(latitudes)
    scale = min((MAP_WIDTH - 2 * _MARGIN) / max(wide, _LEAST_DEGREES), _MAP_HEIGHT / max(tall, _LEAST_DEGREES))
    spots = [
        (
            round(MAP_WIDTH / 2 + (dot.longitude - middle) * narrowing * scale),
            round(2 * _MARGIN + (north - dot.latitude) * scale),
        )
        for dot in dots
    ]

    def paths(kinds: list[Direction]) -> dict[Direction, str]:
        size = 3 if len(dots) > _CROWDED else 6
        drawn = sorted(set(zip(kinds, spots, strict=True)))
        return {
            kind: "".join(f"M{x} {y}{shape(kind, size)}" for own, (x, y) in drawn if own == kind) for kind in _SHAPES
        }

    height = round(tall * scale) + 3 * _MARGIN
    by_price, by_move = paths([dot.price for dot in dots]), paths([dot.move for dot in dots])
    return DotMap(height, by_price, by_move, _labels(dots, spots, name_states))


def _labels(
    dots: Sequence[Dot], spots: list[tuple[int, int]], name_states: bool
) -> list[tuple[int, int, Market | Place]]:
    """The busiest states or markets, as far as their names keep clear of each other."""
    places: dict[Market | Place, list[tuple[int, int]]] = defaultdict(list)
    for dot, spot in sorted(zip(dots, spots, strict=True), key=lambda pair: -pair[0].listing.recent_quotes):
        places[dot.listing.market.state if name_states else dot.listing.market].append(spot)
    labels: list[tuple[int, int, Market | Place]] = []
    for place, own in sorted(places.items(), key=lambda item: -len(item[1])):
        x, y = (round(median(values)) for values in zip(*own, strict=True))
        if all(abs(x - at_x) > _LABEL_ROOM[0] or abs(y - at_y) > _LABEL_ROOM[1] for at_x, at_y, _ in labels):
            labels.append((x, y, place))
    return labels[:_MOST_LABELS]
