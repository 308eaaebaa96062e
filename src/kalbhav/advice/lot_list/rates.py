"""One quintal's sale, which a cooperative's plans scale to each lot. They leave freight out, or share it themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kalbhav.advice.codes import Item
from kalbhav.advice.comparison import Comparison, Options
from kalbhav.advice.policy import bad_case, chance_worse
from kalbhav.advice.results import Line, Outcome


@dataclass(frozen=True, eq=False)
class Rate:
    """In Rs a quintal."""

    day: int
    lines: dict[Item, float]  # of the receipt
    now: dict[Item, float]  # the same for selling now
    gains: np.ndarray  # (futures,)

    @classmethod
    def of(cls, comparison: Comparison, options: Options) -> list["Rate"]:
        """The comparison and its options are for one quintal."""
        lines = {code: rupees.tolist() for code, rupees in comparison.lines(options).items()}
        now = {code: float(rupees) for code, rupees in comparison.now.lines(1.0).items()}
        return [
            cls(day, {code: rupees[index] for code, rupees in lines.items()}, now, gains)
            for index, (day, gains) in enumerate(zip(options.day.tolist(), comparison.gains(options), strict=True))
        ]

    @property
    def price(self) -> float:
        return self.lines[Item.SALE]

    @cached_property
    def worth(self) -> float:
        return sum(self.now.values())

    @cached_property
    def likely_gain(self) -> float:
        return sum(self.lines.values()) - self.worth

    def receipt(self, quintals: float) -> list[Line]:
        return [Line(code, rupees) for code, rate in self.lines.items() if (rupees := round(quintals * rate))]

    def net_now(self, quintals: float) -> int:
        return sum(round(quintals * rate) for rate in self.now.values())

    def gain(self, quintals: float) -> int:
        """To the rupee, as the receipts give it."""
        return sum(round(quintals * rate) for rate in self.lines.values()) - self.net_now(quintals)


def outcome_of(gain: int, gains: np.ndarray) -> Outcome:
    """The receipts give the gain, and the futures its risk."""
    return Outcome(gain, round(float(bad_case(gains))), float(chance_worse(gains)))
