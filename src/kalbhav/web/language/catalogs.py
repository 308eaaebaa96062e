"""The languages, each with its gettext catalogs. They are read as `.po` text, so a correction needs no compile step."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale
from babel.dates import format_date, get_day_names
from babel.messages.pofile import PoFileError, read_po

from kalbhav.errors import KalbhavError
from kalbhav.home import Home
from kalbhav.web.language.names import Names
from kalbhav.web.language.transliteration import Script

SHIPPED = Path(__file__).parent.parent / "locale"
SOURCE_LANGUAGE = "en"
# Each language's own name, and its script.
LANGUAGES: dict[str, tuple[str, Script | None]] = {
    "en": ("English", None),
    "hi": ("हिन्दी", "Devanagari"),
    "or": ("ଓଡ଼ିଆ", "Odia"),
    "mr": ("मराठी", "Devanagari"),
    "kn": ("ಕನ್ನಡ", "Kannada"),
    "ta": ("தமிழ்", "Tamil"),
}


def N_(message: str) -> str:
    """Marks a message for the catalogs, to be translated when a page shows it."""
    return message


def placeholders(message: str) -> set[str]:
    """Each `{name}`, and any stray brace."""
    return set(re.findall(r"\{\w+\}|[{}]", message))


class Language:
    def __init__(self, code: str, corrections: Path | None = None) -> None:
        """`corrections` is a folder laid out like the shipped one. Its entries win."""
        self.code = code
        self.name, script = LANGUAGES[code]
        folders = [folder / code for folder in (SHIPPED, corrections) if folder]
        self._messages = _read(folder / "messages.po" for folder in folders)
        # Apart, because Amla is a fruit and also a town.
        self.crops = Names(_read(folder / "crops.po" for folder in folders), script)
        self.places = Names(_read(folder / "places.po" for folder in folders), script)
        self.weekdays = list(dict(sorted(get_day_names("abbreviated", locale=code).items())).values())
        self.day = lru_cache(maxsize=4096)(self._day)

    def say(self, message: str, /, **values: object) -> str:
        """Plain text. A page escapes it like any other, so neither a name nor a translation can be markup."""
        return self._messages.get(message, message).format_map(values)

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


def _read(paths: Iterable[Path]) -> dict[str, str]:
    """The entries of those catalogs that exist, a later one's in place of an earlier one's."""
    catalogs = (_entries(path, path.read_bytes()) for path in paths if path.exists())
    return {source: translation for catalog in catalogs for source, translation in catalog.items()}


@cache
def _entries(path: Path, content: bytes) -> Mapping[str, str]:
    try:
        catalog = read_po(content.decode("utf-8-sig").splitlines(), abort_invalid=True)
    except (PoFileError, UnicodeError) as error:
        raise KalbhavError(f"{path} cannot be read: {error}. Mend it, and save it as UTF-8.") from error
    entries = [entry for entry in catalog if entry.id and entry.string and not entry.fuzzy]
    for entry in entries:
        if placeholders(str(entry.id)) != placeholders(str(entry.string)):
            raise KalbhavError(
                f"{path}, line {entry.lineno}: the translation of {entry.id!r} must have the same {{placeholders}}, "
                "untranslated."
            )
    return {str(entry.id): str(entry.string) for entry in entries}
