"""What a sheet's titles and section lines mean, given its header and the options."""

import re
from collections.abc import Sequence
from datetime import date

from kalbhav.names.spelling import plain
from kalbhav.sources.known_names import CITY_STATES, crops_named, is_group, state_named
from kalbhav.sources.options import Options, ignored, names_in
from kalbhav.sources.quote_columns import NEEDED, hints
from kalbhav.sources.titles import APART, NOT_THE_DAY, NUMBERING, facts_in, labels_in
from kalbhav.tables.columns import Vocabulary, as_typed
from kalbhav.tables.dates import DATE_IN_TEXT, DAY_AND_MONTH, day_in, with_year
from kalbhav.tables.header import Header
from kalbhav.tables.months import MONTH
from kalbhav.tables.words import folded, whole

# The last line that was not understood. It may yet tell rows apart.
UNUSED = "unused"
_GROUP = "group"

_NO_NAME = r"(?!(notes?|source|page|contd|continued|end of|no data)\b)"
_BARE_NAME = re.compile(rf"(?i){_NO_NAME}[^\W\d_][^:=\d]{{1,60}}")
_SAYS_A_DAY = whole(rf"(?:{MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|date|दिनांक|तारीख)")


class Lines:
    def __init__(self, header: Header, options: Options, vocabulary: Vocabulary) -> None:
        self._header, self._options, self._vocabulary = header, options, vocabulary
        self._ignored = [as_typed(text) for text in ignored(options)]
        self._titles: set[str] = set()
        self._last_day: date | None = None
        self._has_day_lines = False
        self.bare_field = names_in("lines", options)  # what a line with only a name names
        self.labels: set[str] = set()

    def of_titles(self, titles: Sequence[str], sheet: str | None) -> dict[str, str]:
        facts: dict[str, str] = {}
        for title in titles:
            if title == sheet and (role := names_in("sheets", self._options)):
                facts[role] = title
            else:
                facts |= self.facts(title, is_title=True)
            if year := re.search(r"(?<!\d)20\d\d(?![-\d])", title):
                self._last_day = self._last_day or date(int(year[0]), 7, 1)
        self._titles = set(titles) - {sheet} - {facts.get(name) for name in NEEDED}
        if "market" not in self._header and any(self._is_given("market", title) for title in self._titles):
            self.bare_field = self.bare_field or "market"
        return facts

    def learn_bare_field(self, leading: list[str], texts: list[str], said: set[str]) -> None:
        """Lines such as `Banki` name what has no column, if the table opens with one and only one thing is lacking."""
        if self.bare_field or not any(map(self.is_name, leading)):
            return
        said = said | {name for text in leading for name in facts_in(text, self._vocabulary)}
        lacking = [name for name in NEEDED[1:] if name not in self._header and name not in said]
        names = {self._name(text) for text in texts if self.is_name(text)}
        names = {name for name in names if not self._state(name)}
        crops = {name for name in names if crops_named(name)}
        if "commodity" in lacking and len(crops) * 2 > len(names):
            self.bare_field = "commodity"
        elif names - crops and len(unknown := [name for name in lacking if not self._options.get(name)]) == 1:
            self.bare_field = unknown[0]
        elif len(names) > 1:  # an option gives way only to lines that are plainly of its kind
            fields = [
                field for field in lacking if any(self._is_given(field, name) or field in hints(name) for name in names)
            ]
            self.bare_field = fields[0] if len(fields) == 1 else None

    def facts(self, text: str, is_title: bool = False) -> dict[str, str]:
        if any(words in as_typed(text) for words in self._ignored):
            return {_GROUP: text}
        labels = labels_in(text, self._vocabulary)
        self.labels.update(label for label, _ in labels)
        facts = facts_in(text, self._vocabulary) or self._named(text, is_title)
        if "date" not in self._header and not facts and not is_title and text not in self._titles:
            facts = self._unclear_day(text, labels)
        if "date" in facts:
            self._has_day_lines |= not is_title
            self._last_day = day_in(facts["date"]) or self._last_day
        is_labelled = bool(labels) and re.match(f"(?i){_NO_NAME}", text) and not NOT_THE_DAY.search(text)
        return facts or ({UNUSED: text} if is_labelled or self.is_name(text) else {})

    def is_name(self, text: str) -> bool:
        return bool(_BARE_NAME.fullmatch(NUMBERING.sub("", text))) and text not in self._titles and not is_group(text)

    def _name(self, text: str) -> str:
        return NUMBERING.sub("", text).partition(APART)[0]

    def _is_given(self, field: str, name: str) -> bool:
        return plain(str(self._options.get(field) or "?")) == plain(name)

    def _state(self, name: str) -> str | None:
        state = None if "state" in self._header else state_named(name)
        return None if state in CITY_STATES and "market" not in self._header else state

    def _named(self, text: str, is_title: bool) -> dict[str, str]:
        if is_group(text):
            return {_GROUP: text}
        if not self.is_name(text):
            return {}
        name = self._name(text)
        if told := names_in("lines", self._options):
            return {told: name}
        if state := self._state(name):
            return {"state": state}
        if "commodity" not in self._header and crops_named(name):
            self.bare_field = self.bare_field or "commodity"
            given = self._options.get("commodity")
            # Under the title "Onion", the option may say "Onion Green".
            is_meant = given and (plain(name) in plain(given) or crops_named(name) & crops_named(given))
            return {"commodity": given if given and is_meant else name}
        return {self.bare_field: name} if self.bare_field and not is_title else {}

    def _unclear_day(self, text: str, labels: list[tuple[str, str]]) -> dict[str, str]:
        """A line that seems to start another day ends the last one, even if it cannot be read."""
        if (found := DAY_AND_MONTH.fullmatch(folded(labels[-1][1] if labels else text))) and self._last_day:
            return {"date": with_year(found[1], self._last_day)}
        says_a_day = found or _SAYS_A_DAY.search(folded(text).lower()) or DATE_IN_TEXT.search(text)
        is_day = says_a_day or (self._has_day_lines and not labels and re.match(r"\W*\d", folded(text)))
        is_note = NOT_THE_DAY.search(text) or not re.match(f"(?i){_NO_NAME}", text)
        return {"date": text} if is_day and not is_note else {}
