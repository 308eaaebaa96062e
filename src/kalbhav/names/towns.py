"""Keys under which the many Latin spellings of an Indian place name meet, from strict to loose."""

import re
import unicodedata

_NOT_LETTERS = re.compile("[^a-z]+")
_SOUNDS = {"ee": "i", "oo": "u", "ou": "au", "ow": "au", "ph": "f", "zh": "l", "ck": "k", "x": "ks", "w": "v"}
_SOUNDS |= {"y": "i", "z": "j", "q": "k", "ch": "c", "c": "k", "pore": "pur", "gunj": "ganj", "puram": "pur"}
_SOUNDS |= {"nagaram": "nagar", "gaon": "gav", "gaun": "gav", "gaom": "gav", "pettai": "pet", "peta": "pet"}
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_SILENT = re.compile(r"(?<=[^aeiou])h|(?<=.{4})[aeuh]$")
_REPEATED = re.compile(r"(.)\1+")
# Transliterations disagree most on vowels and on voicing.
_OUTLINE = str.maketrans("gdbjf", "ktvcp", "aeiouh")

_PARTS = re.compile(r"[()\[\]/,]")
_TRADE_WORDS = re.compile(
    r"\b(a\.?p\.?m\.?c|f?f ?&? ?v|f and v|uzhavar ?s[ah]+n[dt]h?ai|(rythu|raithu|rytu) ?ba[zj]a+r|vfpck|rmc|smy|pmy"
    r"|(naveen|navin|new|main|sub|principal)? ?((grain|fruits?|veg(etable)?s?|sabzi|subzi|sabji|anaj|krishi upaj)"
    r"[ .&]*(and )?)*(market|mandi|yard)( ?(yard|sthal|samiti))?|grain|fruits?|veg(etable)?s?|agriculture produce"
    r"|committee|district|dist)\b"
)
_COMMON_WORD = re.compile(
    "north|south|east|west|central|upper|lower|rural|urban|city|town|cantt|road|nagar|baza+r|kalan|khurd|uttar|dakshin"
    "|purba|paschim"
)


def plain(name: str) -> str:
    """Only the letters, without case or accents."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", name).lower())


def sound(plain_name: str) -> str:
    """The same for Bhatinda and Bathinda, or Sirsaganj and Sirsagunj."""
    respelt = _SOUND.sub(lambda found: _SOUNDS[found[0]], plain_name)
    return _SILENT.sub("", _REPEATED.sub(r"\1", respelt))


def outline(sound_key: str) -> str:
    """The consonants alone: the same for Nasik and Nashik, but also for some names of different towns."""
    start = "a" if sound_key[:1] in "aeiou" else ""
    return _REPEATED.sub(r"\1", start + sound_key.translate(_OUTLINE))


def name_parts(name: str) -> list[str]:
    """The place names in a label, as plain keys in their order: Pune and Moshi for `Pune(Moshi) APMC`."""
    parts = _PARTS.split(name.lower().replace("_", " "))
    # A town may itself be called Mandi, so the part as it stands comes first.
    keys = (plain(text) for part in parts for text in (part.replace("apmc", ""), _TRADE_WORDS.sub(" ", part)))
    return [key for position, key in enumerate(keys) if key and (position < 2 or key != "mandi")]


def town_parts(name: str) -> list[str]:
    """One key for each place that a label names, with no word of the trade unless the label has no other."""
    keys = (plain(_TRADE_WORDS.sub(" ", part)) for part in _PARTS.split(name.lower().replace("_", " ")))
    return list(filter(None, keys)) or name_parts(name)[:1]


def name_words(name: str) -> list[str]:
    """The single words of a label that could each be a town."""
    words = _NOT_LETTERS.split(_TRADE_WORDS.sub(" ", name.lower().replace("_", " ")))
    return [word for word in words if len(word) > 3 and not _COMMON_WORD.fullmatch(word)]


def market_key(name: str) -> str:
    """The same before and after a market was renamed `... APMC`. Yards in brackets, and numbers, stay apart."""
    return re.sub(r"\b(apmc|market)\b|\W", "", name.casefold().replace("_", " ").replace(".", ""))
