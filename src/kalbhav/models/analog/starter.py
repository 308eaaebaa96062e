"""The model that ships in the package, for an archive with too little to learn from. `build_starter.py` makes it."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import cast

from kalbhav.history import History
from kalbhav.models.analog.casebook import Casebook
from kalbhav.models.analog.fitted import Fitted
from kalbhav.names.spelling import plain_state
from kalbhav.runtime.stored import Format

FOLDER = Path(__file__).with_name("data") / "starter"

_FORMAT = Format("starter model", 1, "Install kalbhav again.")
_CREDIT = (
    "Prices from Agmarknet, Directorate of Marketing and Inspection, Government of India: https://agmarknet.gov.in"
)


def may_start(history: History) -> bool:
    """Not if the starter has seen the origin, or a state that this history holds out."""
    details = _FORMAT.read(FOLDER, verify=False)
    seen_states = set(map(plain_state, details["states"])) & set(map(plain_state, history.heldout_states))
    return history.origin > date.fromisoformat(details["last_day"]) and not seen_states


@cache
def shipped_starter() -> Fitted:
    _FORMAT.read(FOLDER, verify=False)  # its parts check their own files
    return Fitted.load(FOLDER)


def starter_for(history: History) -> Fitted | None:
    if not may_start(history):
        return None
    starter = shipped_starter()
    casebook = cast(Casebook, starter.search).in_words_of(history)
    return replace(starter, search=casebook, table=casebook.table)


def write_starter(fitted: Fitted, states: list[str]) -> None:
    last_day = fitted.committee.trained_before - timedelta(days=1)
    with _FORMAT.writing(FOLDER, {"last_day": last_day.isoformat(), "states": states, "credit": _CREDIT}) as draft:
        fitted.save(draft)
