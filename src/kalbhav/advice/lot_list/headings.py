"""What each column of a list of lots holds, by its heading in any of the app's languages."""

import re
from collections.abc import Sequence

from kalbhav.advice.quantity import Unit, unit_named
from kalbhav.tables.columns import Column, Kind, Vocabulary, words_of
from kalbhav.tables.words import CONTAINER, KILOGRAM, PER, QUINTAL, RUPEES, TONNE, any_of, whole

WEIGHTS = ("quantity", "quintals", "kg", "tonnes")


def _column(name: str, spellings: str, kind: Kind = "text", required: bool = False) -> Column:
    return Column(name, [spelling.strip() for spelling in spellings.split(";")], kind, required)


_COUNT_WORDS = "quantity; qty; मात्रा; प्रमाण; ಪ್ರಮಾಣ; ପରିମାଣ; அளவு; పరిమాణం; അളവ്; જથ્થો; ਮਾਤਰਾ; পরিমাণ"
_WEIGHT_WORDS = "weight; wt; वजन; तौल; ತೂಕ; ଓଜନ; எடை; బరువు; తూకం; തൂക്കം; ഭാരം; વજન; ਵਜ਼ਨ; ਭਾਰ; ਤੋਲ; ওজন"
COLUMNS = (
    _column(
        "farmer",
        "grower; member; owner; किसान; कृषक; शेतकरी; शेतकऱ्याचे; सदस्य; सभासद; ರೈತ; ರೈತರು; ರೈತರ; ರೈತನ; ಸದಸ್ಯ; "
        "ଚାଷୀ; ଚାଷୀଙ୍କ; କୃଷକ; ସଦସ୍ୟ; விவசாயி; விவசாயியின்; உறுப்பினர்; రైతు; సభ్యుడు; കർഷകൻ; കർഷകന്റെ; അംഗം; "
        "ખેડૂત; ખેડૂતનું; સભાસદ; સભ્ય; ਕਿਸਾਨ; ਮੈਂਬਰ; চাষি; চাষী; চাষির; কৃষক; কৃষকের; সদস্য; "
        "name; नाम; नाव; ಹೆಸರು; ନାମ; பெயர்; పేరు; പേര്; નામ; ਨਾਮ; ਨਾਂ; নাম",
        required=True,
    ),
    _column(
        "commodity",
        "crop; produce; item; vegetable; फसल; उपज; जिंस; सब्जी; पीक; पिकाचे; शेतमाल; ಬೆಳೆ; ಬೆಳೆಯ; ಉತ್ಪನ್ನ; ଫସଲ; பயிர்; விளைபொருள்; "
        "పంట; సరుకు; വിള; വിളയുടെ; ഉൽപ്പന്നം; પાક; પાકનું; જણસી; ਫ਼ਸਲ; ਜਿਣਸ; ফসল; ফসলের; পণ্য",
        required=True,
    ),
    _column("quantity", f"{_COUNT_WORDS}; {_WEIGHT_WORDS}", "number"),
    *(Column(name, kind="number", required=False) for name in WEIGHTS[1:]),
    _column("unit", "units; uom; measure; इकाई; एकक; ಘಟಕ; ಅಳತೆ; ଏକକ; அலகு; యూనిట్; కొలత; യൂണിറ്റ്; એકમ; ਇਕਾਈ; একক"),
    _column("kg_each", "pack size; pack weight; unit weight", "number"),
    _column(
        "market",
        "mandi; apmc; मंडी; बाजार; बाजार समिती; ಮಾರುಕಟ್ಟೆ; ಮಂಡಿ; ମଣ୍ଡି; ବଜାର; சந்தை; "
        "మార్కెట్; మండి; ചന്ത; മാർക്കറ്റ്; വിപണി; બજાર; યાર્ડ; માર્કેટ યાર્ડ; ਮੰਡੀ; বাজার; হাট; মান্ডি",
    ),
    _column("state", "राज्य; ರಾಜ್ಯ; ରାଜ୍ୟ; மாநிலம்; రాష్ట్రం; സംസ്ഥാനം; રાજ્ય; ਰਾਜ; ਸੂਬਾ; রাজ্য"),
    _column("variety", "किस्म; वाण; ತಳಿ; କିସମ; ரகம்; రకం; ഇനം; જાત; ਕਿਸਮ; জাত"),
    _column(
        "age_days",
        "age; crop age; days old; days since harvest; उम्र; आयु; वय; ವಯಸ್ಸು; ବୟସ; வயது; వయసు; వయస్సు; പഴക്കം; ઉંમર; ਉਮਰ; বয়স",
        "number",
    ),
    _column(
        "harvested",
        "harvest date; harvest day; harvest; picked; picking date; कटाई; कटाई तारीख; तुड़ाई; तुड़ाई तारीख; "
        "काढणी; काढणी तारीख; काढणीची तारीख; ಕೊಯ್ಲು; ಕೊಯ್ಲು ದಿನಾಂಕ; ಕೊಯ್ಲಿನ ದಿನಾಂಕ; ଅମଳ; ଅମଳ ତାରିଖ; அறுவடை; அறுவடை தேதி; "
        "కోత; కోత తేదీ; വിളവെടുപ്പ്; വിളവെടുപ്പ് തീയതി; કાપણી; કાપણી તારીખ; કાપણીની તારીખ; લણણી; લણણીની તારીખ; "
        "ਵਾਢੀ; ਵਾਢੀ ਦੀ ਤਾਰੀਖ; ਵਾਢੀ ਦੀ ਮਿਤੀ; ਤੁੜਾਈ; তোলার তারিখ; ফসল তোলার তারিখ; কাটার তারিখ",
        "date",
    ),
    _column(
        "keeps_days",
        "keeps; storage life; shelf life; भंडारण अवधि; साठवण काळ; ಬಾಳಿಕೆ; ସଂରକ୍ଷଣ ଅବଧି; சேமிப்புக் காலம்; "
        "నిల్వ కాలం; സൂക്ഷിപ്പുകാലം; સંગ્રહ સમય; ਭੰਡਾਰਨ ਮਿਆਦ; সংরক্ষণের মেয়াদ",
        "number",
    ),
    _column(
        "cash_by",
        "cash needed by; sell by; deadline; अंतिम तारीख; आखिरी तारीख; शेवटची तारीख; ಕೊನೆಯ ದಿನಾಂಕ; ଶେଷ ତାରିଖ; கடைசி தேதி; "
        "చివరి తేదీ; അവസാന തീയതി; છેલ્લી તારીખ; ਆਖਰੀ ਤਾਰੀਖ; ਆਖਰੀ ਮਿਤੀ; শেষ তারিখ",
        "date",
    ),
)
_SPELT_WITH = {column.name: set(words_of(" ".join([column.name, *column.spellings]))) for column in COLUMNS}

_DAYS_IN = {
    1 / 24: any_of("h hrs? hours?", "घंट घण्ट तास ಗಂಟೆ ଘଣ୍ଟା மணிநேர గంట മണിക്കൂ કલાક ਘੰਟ ঘণ্টা ঘন্টা"),
    1: any_of("d days? दिन दिनों ದಿನ ದಿನಗಳು ದಿನಗಳಲ್ಲಿ ਦਿਨ ਦਿਨਾਂ দিন দিনে", "दिवस ଦିନ நாள் நாட் రోజు ദിവസ દિવસ"),
    7: any_of("w wks? weeks?", "हफ्त सप्ताह आठवड ವಾರ ସପ୍ତାହ வார వార ആഴ്ച અઠવાડિ ਹਫ਼ਤ সপ্তাহ"),
    30: any_of("months?", "महीन महिन ತಿಂಗಳ ମାସ மாத నెల മാസ મહિન ਮਹੀਨ মাস"),
}
# With the months, since a title such as `Sep 2024` just above a header is taken for its upper row.
_FILLER = re.compile(
    any_of(
        r"in of no number total net approx lot s [\d.]+ में की का के संख्या कुल एकूण मध्ये "
        "లో మొత్తం ആകെ માં કુલ ਵਿੱਚ ਕੁੱਲ মোট "
        "jan feb mar apr may jun jul aug sep oct nov dec"
    )
)
_SIZE = re.compile(r"(?!20\d\d)[\d.]+")  # a number that is no year
_EACH = whole(f"(?:{PER}|each)")
_PRICE_WORDS = any_of(
    "rate price offer fee rent cost दर വില દર ਭਾਅ ਰੇਟ দর", "भाव कीमत किंमत ಬೆಲೆ ದರ ଦର விலை ధర రేటు ભાવ કિંમત ਕੀਮਤ দাম"
)
_PRICE = whole(f"(?:{RUPEES}|{_PRICE_WORDS})")
_MEASURE = rf"(?:{KILOGRAM}|{QUINTAL}|{TONNE}|{CONTAINER})"
_TIME_OR_PLACE = whole(
    any_of(
        "dated? days? weeks? months? age harvest(?:ed)? market mandi apmc state units? uom",
        "तारीख दिन तिथि मंडी बाजार राज्य ದಿನ ಮಾರುಕಟ್ಟೆ ରାଜ୍ୟ ତାରିଖ ମଣ୍ଡି ರಾಜ್ಯ தேதி சந்தை மாநில "
        "తేదీ రోజు మార్కెట్ రాష్ట్ర തീയതി ദിവസ ചന്ത മാർക്കറ്റ സംസ്ഥാന તારીખ દિવસ બજાર રાજ્ય ਤਾਰੀਖ ਮਿਤੀ ਦਿਨ ਮੰਡੀ ਸੂਬ "
        "তারিখ দিন বাজার রাজ্য",
    )
)
_DATE = re.compile(r"\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{2,4}( [\d:]+)?")


def role_of(heading: str, vocabulary: Vocabulary) -> str | None:
    """Where the vocabulary does not know a heading, it is asked again without the heading's units."""
    meaning, words = vocabulary.meaning(heading), _words(heading)
    if vocabulary.ignores(heading) or (meaning and meaning[0] in vocabulary.named and meaning[1][0] < 0):
        return meaning[0] if meaning else None
    if _PRICE.search(" ".join(words)):
        return None
    rest = [word for word in words if not (unit_named(word) or days_in(word) or _is_filler(word) or _EACH.match(word))]
    meaning = meaning or vocabulary.meaning(" ".join(rest))
    role = meaning[0] if meaning else "quantity" if not rest and units_in(heading) else None
    return ("kg_each" if _is_for_one_pack(heading) else "quantity") if role in WEIGHTS else role


def units_in(text: str) -> list[Unit]:
    return [unit for word in _words(text) if (unit := unit_named(word))]


def measure_in(heading: str) -> str:
    """Its units and numbers alone: `50 kg bags` of `Quantity (50 kg bags)`."""
    return " ".join(dict.fromkeys(word for word in _words(heading) if unit_named(word) or _SIZE.fullmatch(word)))


def is_plain_quantity(heading: str) -> bool:
    """Whether it says only "quantity", which a mandi counts in quintals."""
    return bool(words := set(words_of(heading))) and words <= set(words_of(_COUNT_WORDS))


def days_in(word: str) -> float | None:
    return next((days for days, pattern in _DAYS_IN.items() if re.fullmatch(pattern, word)), None)


def days_in_heading(heading: str, role: str, was_named: bool) -> float | None:
    """How many days 1 stands for under it. None if it has a word that may be an unknown unit."""
    words = words_of(heading)
    units = set(map(days_in, words)) - {None}
    understood = was_named or all(days_in(word) or _is_filler(word) or word in _SPELT_WITH[role] for word in words)
    return next(iter(units), 1) if understood and len(units) < 2 else None


def names_a_measure(text: str) -> bool:
    """A lone letter is more often an initial or a grade than a quintal or a tonne."""
    return any(len(word) > 1 and (unit_named(word) or re.fullmatch(_MEASURE, word)) for word in _words(text))


def seems_to_matter(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column that is not read looks as if it gave a unit, an age, a date or a place."""
    said = " ".join(words_of(heading))
    if _PRICE.search(said):
        return False
    # A word for a bag may also be a surname or a village, so one such cell proves nothing.
    telling = sum(bool(_DATE.fullmatch(cell)) or (names_a_measure(cell) and len(_words(cell)) == 1) for cell in cells)
    weights = any(whole(rf"(?:{KILOGRAM}|\d {_MEASURE})").search(" ".join(_words(cell))) for cell in cells)
    return bool(_TIME_OR_PLACE.search(said)) or names_a_measure(heading) or weights or 2 * telling > len(cells)


def _is_for_one_pack(heading: str) -> bool:
    """As `kg per crate` and `Bag weight (kg)` are, while `Bags (50 kg)` counts bags."""
    units = set(units_in(heading))
    if any(letter.isdigit() for letter in heading):
        return False
    in_packs = bool(units - {Unit.KG, Unit.QUINTAL, Unit.TONNE})
    return Unit.KG in units and (in_packs or bool(_EACH.search(" ".join(words_of(heading)))))


def _is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word))


def _words(text: str) -> list[str]:
    """With a number apart from its unit, and its decimals kept."""
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return [word for at, part in enumerate(parts) for word in ([part] if at % 2 else words_of(part))]
