"""The languages, and what each calls crops and places."""

from pathlib import Path

from kalbhav.names.local import Names
from kalbhav.names.po_files import read_catalogs
from kalbhav.names.transliteration import Script

SHIPPED_NAMES = Path(__file__).with_name("locale")
SOURCE_LANGUAGE = "en"
# Each language's own name, and its script.
LANGUAGES: dict[str, tuple[str, Script | None]] = {
    "en": ("English", None),
    "hi": ("हिन्दी", "Devanagari"),
    "or": ("ଓଡ଼ିଆ", "Odia"),
    "mr": ("मराठी", "Devanagari"),
    "kn": ("ಕನ್ನಡ", "Kannada"),
    "ta": ("தமிழ்", "Tamil"),
    "te": ("తెలుగు", "Telugu"),
    "ml": ("മലയാളം", "Malayalam"),
    "gu": ("ગુજરાતી", "Gujarati"),
    "pa": ("ਪੰਜਾਬੀ", "Gurmukhi"),
    "bn": ("বাংলা", "Bengali"),
}


def local_names(code: str, kind: str, corrections: Path | None = None) -> Names:
    """Of "crops" or of "places", kept apart because Amla is a fruit and also a town. A correction wins."""
    folders = [folder for folder in (SHIPPED_NAMES, corrections) if folder]
    script = LANGUAGES[code][1]
    readable = [code, *(other for other, (_, its) in LANGUAGES.items() if its == script and other != code)]
    return Names(read_catalogs(folder / code / f"{kind}.po" for folder in folders), script, readable)
