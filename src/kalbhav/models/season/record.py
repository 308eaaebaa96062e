"""What ships with kalbhav: each crop's weekly level in past years, and the weights as fitted at each new year.

No part is used for an origin on or before the last day that it rests on. scripts/make_season_record.py writes it.
"""

import json
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

from kalbhav.models.season.terms import CENTRE, WIDTH
from kalbhav.models.season.weights import Weights, plain_weights
from kalbhav.models.season.years import Years, past_years
from kalbhav.names.staples import Staple
from kalbhav.runtime.errors import KalbhavError

SHIPPED = Path(__file__).parent / "data" / "record.json"
_FORMAT = 1
_CREDIT = "Derived from the prices of Agmarknet, Directorate of Marketing and Inspection, Government of India."


@dataclass(frozen=True, eq=False)
class Record:
    last_day: date
    levels: dict[str, tuple[date, np.ndarray]]  # by staple: the first day, and each week's log price from it
    fits: dict[date, dict[str, Weights]]  # by the last day of the outcomes, then by `kind_of`

    def years(self, staple: Staple, origin: date) -> Years | None:
        if origin <= self.last_day or staple.name not in self.levels:
            return None
        first_day, level = self.levels[staple.name]
        return past_years(level, first_day, origin)

    def weights(self, staple: Staple, own_years: bool, origin: date) -> Weights:
        kind = kind_of(staple, own_years)
        days = [day for day, fit in self.fits.items() if day < origin and kind in fit]
        return self.fits[max(days)][kind] if days else plain_weights()

    def save(self, path: Path) -> None:
        def listed(values: np.ndarray) -> list:
            return np.where(np.isnan(values), None, values.round(3)).tolist()  # type: ignore[call-overload]

        document = {
            "format": _FORMAT,
            "credit": _CREDIT,
            "last_day": self.last_day,
            "terms": [CENTRE, WIDTH],
            "levels": {name: [first_day, listed(level)] for name, (first_day, level) in self.levels.items()},
            "fits": {
                str(day): {kind: list(map(listed, (each.centre, each.width, each.shape))) for kind, each in fit.items()}
                for day, fit in self.fits.items()
            },
        }
        path.write_text(json.dumps(document, default=str, separators=(",", ":")) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Record":
        document = json.loads(path.read_bytes())
        if document["format"] != _FORMAT or document["terms"] != [list(CENTRE), list(WIDTH)]:
            raise KalbhavError(f"The seasonal record in {path} is from another kalbhav. Install kalbhav again.")
        return cls(
            date.fromisoformat(document["last_day"]),
            {
                name: (date.fromisoformat(day), np.array(level, float))
                for name, (day, level) in document["levels"].items()
            },
            {
                date.fromisoformat(day): {kind: Weights(*map(np.array, arrays)) for kind, arrays in fit.items()}
                for day, fit in document["fits"].items()
            },
        )


def kind_of(staple: Staple, own_years: bool) -> str:
    """Garlic rots like onion, but its price runs in cycles of years, as the dry crops' do."""
    return f"{'fresh' if staple.name in ('onion', 'potato') else 'dry'}, {'own years' if own_years else 'record'}"


@cache
def shipped_record() -> Record:
    return Record.load(SHIPPED)
