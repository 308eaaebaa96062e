"""A code with its numbers, and the errors that carry one."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from kalbhav.advice.english import FIELDS, SENTENCES
from kalbhav.runtime.errors import KalbhavError


@dataclass(frozen=True)
class Note:
    code: StrEnum
    values: dict[str, Any] = field(default_factory=dict)  # numbers, dates and names
    source: str | None = None  # where a default's figure was published
    form: str | None = None  # which sentence, for a code that has several

    @property
    def sentence(self) -> str:
        return SENTENCES[f"{self.code}.{self.form}" if self.form else self.code]

    @property
    def text(self) -> str:
        spelt = {name: FIELDS[value] if name == "field" else _spelt(value) for name, value in self.values.items()}
        return self.sentence.format(**spelt)


class AdviceError(KalbhavError):
    def __init__(self, note: Note, line: int | None = None, hint: str = "") -> None:
        super().__init__(note, line, hint)
        self.note = note
        self.line = line  # in a table of lots
        self.hint = hint  # more help, in English only

    def __str__(self) -> str:
        place = "" if self.line is None else f"Line {self.line}: "
        return f"{place}{self.note.text} {self.hint}".rstrip()


def note(code: StrEnum, source: str | None = None, **values: Any) -> Note:
    return Note(code, values, source)


def _spelt(value: Any) -> str:
    if isinstance(value, date):
        return f"{value:%A} {value.day} {value:%B %Y}"
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)
