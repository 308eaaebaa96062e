"""Reading a form's numbers, and keeping what was typed so that a mistake costs no retyping."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kalbhav.advice.lot import RANGES
from kalbhav.advice.notes import Note
from kalbhav.answers.language.catalogs import N_
from kalbhav.answers.language.numbers import read_number
from kalbhav.answers.season_advice import FIGURES

LABELS = {
    "quantity": N_("How much do you have?"),
    "kg_each": N_("Kg in one crate, bag or maund"),
    "offer": N_("Has a buyer made an offer? (Rs)"),
    "age_days": N_("Days since harvest"),
    "keeps_days": N_("Days that it keeps"),
    "loss_percent": N_("Loss in store (% a day)"),
    "fee": N_("Storage fee (Rs a quintal a day)"),
    "room_temperature": N_("Cold room's temperature (°C)"),
    "market_km": N_("Distance to this market (km)"),
    "radius_km": N_("Compare markets within (km)"),
    "freight": N_("Freight (Rs a quintal a km)"),
    "commission_percent": N_("Commission (%)"),
    "risk_percent": N_("Largest loss you can bear (%)"),
    **{name: FIGURES[name] for name in ("monthly_rent", "store_handling", "monthly_loss_percent", "interest_percent")},
    "capacity": N_("Space in the room (quintals)"),
}


@dataclass
class Form:
    typed: Mapping[str, str]
    wrong: list[str] = field(default_factory=list)  # the fields that hold no number within their range
    fault: Note | None = None
    fault_line: int | None = None
    labels = LABELS
    ranges = RANGES

    def number(self, name: str, required: bool = False) -> float | None:
        text = self.typed.get(name, "").strip()
        if not text and not required:
            return None
        value, (low, high) = read_number(text), RANGES[name]
        if value is None or not low <= value <= high:
            self.wrong.append(name)
            return None
        return value
