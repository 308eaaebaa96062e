"""A room's or a trip's plan as text for a terminal."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from kalbhav.advice.lot_list.matching import LeftOut
from kalbhav.answers.cooperative.told import Card, Fact, Teller, Told
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.cli.advice_text import PLAIN_SIGNS

# A note's own text gives dates with their year, without which prices of long ago would pass for recent.
ENGLISH = Teller(Language(SOURCE_LANGUAGE), word=attrgetter("text"))


def plan_text(told: Told, left_out: Sequence[LeftOut]) -> str:
    answer = told.answer
    lines = [answer.title, *_aligned(answer.facts, "  ")]
    lines += _listed("Take care", [*answer.notes, *dict.fromkeys(lot.hint for lot in left_out if lot.hint)])
    lines += _listed("What was read", told.read)
    for section in told.sections:
        lines += ["", section.title.removesuffix(".") + ":"]
        lines += (line for card in section.cards for line in _card(card))
    return "\n".join([*lines, *_listed("Defaults used", told.assumed)]).translate(PLAIN_SIGNS)


def _card(card: Card) -> Iterable[str]:
    yield from [f"  {card.title}"] if card.title else []
    yield from _aligned([*card.facts, *((f"  {label}", figure) for label, figure in card.receipt)], "    ")
    place = f"Line {card.line}: " if card.line else ""
    yield from (f"    - {place}{note}" for note in card.notes)


def _aligned(facts: Sequence[Fact], indent: str) -> list[str]:
    facts = [(label.translate(PLAIN_SIGNS), figure.translate(PLAIN_SIGNS)) for label, figure in facts]
    width = max((len(label) + len(figure) for label, figure in facts), default=0)
    return [f"{indent}{label}  {figure:>{width - len(label)}}" for label, figure in facts]


def _listed(title: str, sentences: Sequence[str]) -> list[str]:
    return ["", f"{title}:", *(f"  - {sentence}" for sentence in sentences)] if sentences else []
