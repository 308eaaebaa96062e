"""`splits.json`. MandiBench's card names its contents but not its keys, so several spellings are read."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.names.spelling import plain
from kalbhav.runtime.errors import KalbhavError

SPLITS_FILE = "splits.json"
MANDIBENCH_HELDOUT = (
    *("Chandigarh", "Himachal Pradesh", "Madhya Pradesh", "Manipur", "Meghalaya"),
    *("Odisha", "Rajasthan", "Tamil Nadu", "West Bengal"),
)
MANDIBENCH_ORIGINS = 11


@dataclass(frozen=True)
class Splits:
    """The defaults are MandiBench's."""

    origins: tuple[date, ...]
    horizons: tuple[int, ...] = (7, 14, 30)
    heldout_states: tuple[str, ...] = MANDIBENCH_HELDOUT
    season_length: int = 7
    simulated: bool = False  # the prices are invented

    def to_json(self) -> str:
        given = {key: value for key, value in asdict(self).items() if value is not False}
        return json.dumps(given, default=date.isoformat, indent=1)


def _items(value: Any) -> list[Any]:
    """A list's items, with those of lists inside it; a mapping counts as the list of its values."""
    if not isinstance(value, list | dict):
        return [value]
    return [item for part in (value.values() if isinstance(value, dict) else value) for item in _items(part)]


def _horizons(value: Any) -> tuple[int, ...]:
    horizons = tuple(sorted({int(item) for item in _items(value)}))
    if not horizons or horizons[0] < 1 or horizons[-1] > SCORED_DAYS:
        raise ValueError(f"horizons run from 1 to {SCORED_DAYS} days")
    return horizons


def _origins(value: Any) -> tuple[date, ...]:
    if not _items(value):
        raise ValueError("the list is empty")
    return tuple(sorted({date.fromisoformat(str(item)[:10]) for item in _items(value)}))


def _states(value: Any) -> tuple[str, ...]:
    if not all(isinstance(item, str) for item in _items(value)):
        raise ValueError("states are given by name")
    return tuple(_items(value))


def _season(value: Any) -> int:
    if int(value) < 1:
        raise ValueError("a season is at least one day")
    return int(value)


# For each field: what its key may look like, and how its value is read.
_FIELDS = {
    "origins": (r".*origin(s|dates)", _origins),
    "horizons": (r".*horizons?(days)?|predictionlengths?", _horizons),
    "heldout_states": (r".*(heldout|holdout|ood|unseen|test)(state|group).*|(states)?(heldout|holdout)", _states),
    "season_length": (r"season.*", _season),
}


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The keys and values at the top, then those one level down as `outer.inner`."""
    yield from document.items()
    for outer, value in document.items():
        if isinstance(value, dict):
            yield from ((f"{outer}.{inner}", item) for inner, item in value.items())


def read_splits(path: Path) -> tuple[Splits, list[str]]:
    """The splits, and a sentence for each thing that had to be assumed."""
    try:
        entries = dict(_entries(json.loads(path.read_bytes())))
    except (ValueError, AttributeError, RecursionError) as error:
        raise KalbhavError(f"{path} is not a JSON object. Download or build the benchmark again.") from error
    values: dict[str, Any] = {}
    assumed = []
    for field, (pattern, read) in _FIELDS.items():
        problem = "none is given"
        for key in sorted(entries, key=lambda key: key != field):
            if field not in values and any(re.fullmatch(pattern, plain(part)) for part in (key, key.split(".")[-1])):
                try:
                    values[field] = read(entries[key])
                except (ValueError, TypeError, OverflowError) as error:
                    problem = f"{key!r} does not hold them ({error})"
                else:
                    assumed += [f"{path.name}: took {key!r} for {field}."] if key != field else []
        if field not in values and (field == "origins" or field in entries):
            raise KalbhavError(f"Cannot read the {field} in {path}: {problem}. Put them under the key {field!r}.")
        if field not in values:
            assumed.append(f"{path.name} gives no {field}: took MandiBench's, {getattr(Splits, field)}.")
    return Splits(**values, simulated=entries.get("simulated") is True), assumed
