"""A language's sentences, names and dates."""

from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

from babel import Locale
from babel.dates import format_date, get_day_names

from kalbhav.answers.language.numbers import amount
from kalbhav.names.languages import LANGUAGES, local_names
from kalbhav.names.languages import SOURCE_LANGUAGE as SOURCE_LANGUAGE
from kalbhav.names.po_files import placeholders as placeholders
from kalbhav.names.po_files import read_catalogs
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

SHIPPED = Path(__file__).parent.parent / "locale"


def N_(message: str) -> str:
    """Marks a message for the catalogs, to be translated when a page shows it."""
    return message


class Language:
    def __init__(self, code: str, corrections: Path | None = None) -> None:
        """`corrections` holds `CODE/messages.po`, `crops.po` and `places.po`, whose entries win."""
        self.code = code
        self.name = LANGUAGES[code][0]
        corrected = [corrections / code / "messages.po"] if corrections else []
        self._messages = read_catalogs([*sorted((SHIPPED / code).glob("*.po")), *corrected])
        self.crops = local_names(code, "crops", corrections)
        self.places = local_names(code, "places", corrections)
        self.weekdays = list(dict(sorted(get_day_names("abbreviated", locale=code).items())).values())
        self._plural_form = Locale(code).plural_form
        self.day = lru_cache(maxsize=4096)(self._day)

    def say(self, message: str, /, **values: object) -> str:
        """Plain text. A page escapes it like any other, so neither a name nor a translation can be markup."""
        return self._messages.get(message, message).format_map(values)

    def say_n(self, singular: str, plural: str, count: float, /, **values: object) -> str:
        """The form that suits the count. Both forms have `{count}`, since in some languages 0 and 0.5 are singular."""
        message = singular if self._plural_form(round(count, 2)) == "one" else plural
        return self.say(message, **{"count": amount(count), **values})

    def _day(self, day: date, pattern: str = "d MMM") -> str:
        return format_date(day, pattern, locale=self.code)


def corrections_folder(home: Home) -> Path:
    return home.root / "locale"


def load_languages(home: Home) -> dict[str, Language]:
    return {code: Language(code, corrections_folder(home)) for code in LANGUAGES}


def preferred(accept_language: str, default: str) -> str:
    """The language that an Accept-Language header ranks highest among ours."""
    weights: dict[str, float] = {}
    for wish in accept_language.lower().split(","):
        tag, _, weight = wish.replace(" ", "").partition(";q=")
        with suppress(ValueError):
            if (code := tag.partition("-")[0]) in LANGUAGES and float(weight or 1) > weights.get(code, 0):
                weights[code] = float(weight or 1)
    return max(weights, key=weights.__getitem__, default=default)


def check_language(typed: str) -> str:
    """The code of a language, from that code or from its name in English or in itself."""
    for code, (own_name, _) in LANGUAGES.items():
        if typed.strip().casefold() in (code, own_name.casefold(), str(Locale(code).english_name).casefold()):
            return code
    raise KalbhavError(f"There is no language {typed!r}. Choose from: {', '.join(LANGUAGES)}.")
