"""A plan as plain text in one language, and the parts of it that a room and a trip share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from kalbhav.advice.lot_list.codes import Reading
from kalbhav.advice.lot_list.matching import LeftOut
from kalbhav.advice.notes import Note
from kalbhav.advice.results import Line, Outcome
from kalbhav.answers.language.advice_words import in_words
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import rupees, signed
from kalbhav.answers.receipts import COST_NAMES
from kalbhav.names.local import Locality

Fact = tuple[str, str]  # a label and its figure


@dataclass(frozen=True)
class Card:
    title: str
    facts: list[Fact]
    notes: list[str] = field(default_factory=list)
    receipt: list[Fact] = field(default_factory=list)
    line: int | None = None  # of the lot in the list


@dataclass(frozen=True)
class Section:
    title: str
    cards: list[Card]
    folded: bool = False


@dataclass(frozen=True)
class Told:
    answer: Card  # its notes are warnings, which change what it means
    sections: list[Section]
    read: list[str]
    assumed: list[str]


@dataclass(frozen=True)
class Teller:
    language: Language
    spellings: Mapping[str, Locality] = field(default_factory=dict)  # of each market's town
    word: Callable[[Note], str] | None = None  # spells a note, where the language's own way will not do

    def note(self, note: Note) -> str:
        crops = ", ".join(map(self.crop, note.values.get("crops", ())))
        sentence = self.word(note) if self.word else in_words(self.language, note, self.spellings)
        return f"{crops}: " * bool(crops) + sentence

    def notes(self, notes: Iterable[Note]) -> list[str]:
        return list(map(self.note, notes))

    def market(self, name: str) -> str:
        return self.language.places.local(name, self.spellings.get(name, ()))

    def crop(self, name: str) -> str:
        return self.language.crops.local(name)

    def day(self, day: date) -> str:
        return self.language.day(day, "EEE, d\xa0MMM")

    def quintals(self, count: float) -> str:
        return self.language.say_n("{count} quintal", "{count} quintals", count)

    def outcome(self, outcome: Outcome) -> list[Fact]:
        say = self.language.say
        return [
            (say("Likely gain over selling now"), signed(outcome.expected_gain)),
            (say("Chance of doing worse"), f"{outcome.chance_worse:.0%}"),
            (say("In a bad case (1 in 10)"), signed(outcome.bad_case)),
        ]

    def receipt(self, sales: Iterable[tuple[float, float]], lines: Sequence[Line], net_now: int) -> list[Fact]:
        """`sales` are the quintals and price behind the first line."""
        say = self.language.say
        sold = " + ".join(f"{self.quintals(quintals)} × {rupees(price)}" for quintals, price in sales)
        return [
            (sold, rupees(lines[0].rupees)),
            *((say(COST_NAMES[line.code]), rupees(line.rupees)) for line in lines[1:]),
            (say("Left for you"), rupees(sum(line.rupees for line in lines))),
            (say("Selling now brings about"), rupees(net_now)),
        ]

    def told(
        self,
        answer: Card,
        sections: list[Section],
        left_out: Sequence[LeftOut],
        read: Sequence[Note],
        defaults: Sequence[Note],
    ) -> Told:
        """With what was left out or guessed among the answer's warnings."""
        say = self.language.say
        warnings = [self.note(each) for each in read if each.code is Reading.TAKEN_AS_QUINTALS]
        warnings += [
            say("Line {count} ({farmer}) is left out.", count=lot.line, farmer=lot.farmer) + " " + self.note(lot.reason)
            for lot in left_out
        ]
        return Told(
            Card(answer.title, answer.facts, answer.notes + warnings),
            [section for section in sections if section.cards],
            self.notes(each for each in read if each.code is not Reading.TAKEN_AS_QUINTALS),
            self.notes(defaults),
        )
