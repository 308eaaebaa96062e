"""Telling a state's or a crop's name from other text, in any of the app's languages."""

import re
from functools import cache, lru_cache

from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.spelling import plain, plain_state, state_label
from kalbhav.tables.words import any_of, folded

_STATE_CODES = {
    "Andaman and Nicobar": "AN",
    "Andhra Pradesh": "AP",
    "Arunachal Pradesh": "AR",
    "Assam": "AS ASM",
    "Bihar": "BR BHR BIH",
    "Chandigarh": "CH CHD",
    "Chattisgarh": "CG CHG CHH",
    "Goa": "GA",
    "Gujarat": "GJ GUJ",
    "Haryana": "HR HAR",
    "Himachal Pradesh": "HP",
    "Jammu and Kashmir": "JK",
    "Jharkhand": "JH JHA JHAR",
    "Karnataka": "KA KAR KNT KTK",
    "Kerala": "KL KER",
    "Ladakh": "LA",
    "Madhya Pradesh": "MP",
    "Maharashtra": "MH MS MAH",
    "Manipur": "MN",
    "Meghalaya": "ML MEG",
    "Mizoram": "MZ",
    "Nagaland": "NL",
    "NCT of Delhi": "DL DEL",
    "Odisha": "OD OR ORI ODI",
    "Pondicherry": "PY",
    "Punjab": "PB PUN",
    "Rajasthan": "RJ RAJ",
    "Sikkim": "SK",
    "Tamil Nadu": "TN",
    "Telangana": "TS TG TEL",
    "Tripura": "TR",
    "Uttar Pradesh": "UP",
    "Uttarakhand": "UK UA UTT",
    "West Bengal": "WB",
}
_BY_CODE = {code: state for state, codes in _STATE_CODES.items() for code in codes.split()}
_STATES = {plain_state(state): state for state in _STATE_CODES}
# Beside those of the catalogs: short forms, and each state's name in its own language.
_LOCAL_STATES = {
    "Andhra Pradesh": "ఆంధ్రప్రదేశ్",
    "Chattisgarh": "छग",
    "Gujarat": "ગુજરાત",
    "Haryana": "ਹਰਿਆਣਾ",
    "Himachal Pradesh": "हिप्र",
    "Kerala": "കേരളം കേരള",
    "Madhya Pradesh": "मप्र",
    "Odisha": "उड़ीसा",
    "Punjab": "ਪੰਜਾਬ",
    "Rajasthan": "राज",
    "Telangana": "తెలంగాణ",
    "Tripura": "ত্রিপুরা",
    "Uttar Pradesh": "उप्र",
    "West Bengal": "পশ্চিমবঙ্গ",
}
CITY_STATES = ("Chandigarh", "NCT of Delhi", "Pondicherry")

# As traders type them.
_SPOKEN = {
    "Onion": "pyaz pyaj pyaaz kanda",
    "Potato": "aloo alu batata",
    "Tomato": "tamatar",
    "Wheat": "gehu gehun",
    "Garlic": "lahsun lasun",
    "Mustard": "sarson",
    "Maize": "makka corn",
    "Bengal Gram(Gram)(Whole)": "chana chickpea",
    "Bhindi(Ladies Finger)": "okra",
}
_QUALIFIER = re.compile("whole|dry|green|raw|ripe|common|loose|local|split|other|seed|leaves|white|red|black|sweet|new")
_GROUP = re.compile(
    "(?:and|other|fresh|leafy|green|dry|exotic|food|main|"
    + any_of(
        "vegetables? veg fruits? cereals? pulses grains? oilseeds? spices? flowers? millets fibres? crops? greens "
        "items? commodities group others misc miscellaneous livestock",
        "सब्ज फल अनाज दलहन तिलहन मसाले भाजी पालेभाज फळ धान्य कडधान्य ತರಕಾರಿ ಹಣ್ಣು ಧಾನ್ಯ ପରିବା ଫଳ காய்கறி பழங்க பழம் "
        "പച്ചക്കറി പഴങ്ങ શાકભાજી ફળ અનાજ કઠોળ ਸਬਜ਼ੀ ਫਲ కూరగాయ పండ్లు সবজি ফল",
    )
    + ")+"
)


def _key(name: str) -> str:
    return plain(folded(name))


@cache
def _catalogs(kind: str, every_language: bool) -> list[dict[str, str]]:
    from kalbhav.names.languages import SHIPPED_NAMES
    from kalbhav.names.po_files import read_catalogs

    paths = sorted(SHIPPED_NAMES.glob(f"*/{kind}.po"))
    return [read_catalogs([path]) for path in (paths if every_language else paths[:1])]


@cache
def _local_states() -> dict[str, str]:
    entries = [(state, local) for state, spellings in _LOCAL_STATES.items() for local in spellings.split()]
    entries += [entry for catalog in _catalogs("places", True) for entry in catalog.items()]
    return {_key(local): state_label(name) for name, local in entries if plain_state(name) in _STATES}


@lru_cache(maxsize=4096)
def state_named(text: str, codes: bool = False) -> str | None:
    """A state's usual English name. With `codes`, also from capitals such as `U.P.`"""
    if not text.isascii():
        return _local_states().get(_key(text))
    code = re.sub(r"\W", "", text)
    return _STATES.get(plain_state(text)) or (_BY_CODE.get(code.upper() if len(code) > 2 else code) if codes else None)


def in_english(state: str) -> str:
    """A state that is written in another script or as a code, and otherwise the name as it stands."""
    return state if state.isascii() and state_named(state) else state_named(state, codes=True) or state


@cache
def _crops(every_language: bool) -> dict[str, frozenset[str]]:
    """Each name, and each part of one such as `Bhindi(Ladies Finger)`, with the roots that it may mean."""
    aliases = shipped_aliases()
    pairs = [(alias.name, alias.same_as) for alias in aliases.rows if alias.kind == "commodity"]
    pairs += [(word, name) for name, spoken in _SPOKEN.items() for word in spoken.split()]
    for catalog in _catalogs("crops", every_language):
        pairs += [(text, name) for name, local in catalog.items() for text in (name, local)]
    found: dict[str, set[str]] = {}
    for text, name in pairs:
        for key in {_key(text), *map(_key, re.split(r"[()/,]", text))}:
            if len(key) > 1 and not _QUALIFIER.fullmatch(key) and not _GROUP.fullmatch(key):
                found.setdefault(key, set()).add(aliases.commodity(name))
    exact = {_key(name): {aliases.commodity(name)} for _, name in pairs if _key(name) in found}
    return {key: frozenset(roots) for key, roots in (found | exact).items()}


@lru_cache(maxsize=4096)
def crops_named(text: str) -> frozenset[str]:
    """The roots of the commodities that the text may name. Most name one, and other text none."""
    crops, key = _crops(not text.isascii()), _key(text)
    spellings = (key, key.removesuffix("s"), key.removesuffix("es"))
    return next((crops[spelling] for spelling in spellings if spelling in crops), frozenset())


def is_group(text: str) -> bool:
    """Such as `Leafy vegetables`, which heads rows and names neither a crop nor a market."""
    return bool(_GROUP.fullmatch(_key(text)[:60]))
