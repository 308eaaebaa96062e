"""A lot's size as a farmer says it: `150 किलो`, `8 crates of 25 kg`, `2 quintals 40 kg`."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from kalbhav.advice.codes import Fault
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.ranges import check_range
from kalbhav.names.price_units import unit_of
from kalbhav.names.spelling import plain, plain_state
from kalbhav.tables.typed import read_number

KG_PER_QUINTAL = 100
LONGEST_QUANTITY = 60


class Unit(StrEnum):
    QUINTAL = auto()
    KG = auto()
    TONNE = auto()
    CRATE = auto()
    BAG = auto()
    MAUND = auto()


_FIXED_KG = {Unit.KG: 1.0, Unit.QUINTAL: 100.0, Unit.TONNE: 1000.0}
# These differ from place to place, so an answer always shows the weight that it took.
# They are Pimpalgaon's tomato crate, the Food Corporation's bag, the legal maund, and the man that Rajkot quotes in.
_USUAL_KG = {Unit.CRATE: 20.0, Unit.BAG: 50.0, Unit.MAUND: 37.32}
_GUJARAT_MAUND_KG = 20.0

_WORDS = {
    Unit.KG: """kg kgs kilo kilos kilogram kilograms kilogramme kilogrammes किलो किलोग्राम किलोग्रॅम किग्रा केजी
        ಕೆಜಿ ಕಿಲೋ ಕಿಲೊ ಕಿಲೋಗ್ರಾಂ କିଲୋ କେଜି କିଗ୍ରା କିଲୋଗ୍ରାମ கிலோ கிகி கிலோகிராம் కిలో కిలోలు కిలోల కేజీ కేజీలు కేజీల
        കിലോ കിലോഗ്രാം കിലോയുടെ કિલો કીલો કિલોગ્રામ કિગ્રા કિલોના કિલોની ਕਿਲੋ ਕਿੱਲੋ ਕਿਲੋਗ੍ਰਾਮ কেজি কেজির কিলো কিলোগ্রাম""",
    Unit.QUINTAL: """q qt qtl qtls qntl qntls quintal quintals quintel kwintal kuntal क्विंटल क्विन्टल कुंतल कुन्तल कुंटल क्विं
        ಕ್ವಿಂಟಲ್ ಕ್ವಿಂಟಾಲ್ ಕ್ವಿಂಟಲ କ୍ୱିଣ୍ଟାଲ କ୍ୱିଣ୍ଟାଲ୍ କ୍ବିଣ୍ଟାଲ କୁଇଣ୍ଟାଲ குவிண்டால் குவின்டால்
        క్వింటా క్వింటాల్ క్వింటాలు క్వింటాళ్లు క్వింటాళ్ళు క్వింటాళ్ల ക്വിന്റൽ ക്വിൻറൽ ക്വിന്റല് ക്വിന്റലുകൾ
        ક્વિન્ટલ ક્વિંટલ કવિન્ટલ ਕੁਇੰਟਲ ਕਵਿੰਟਲ কুইন্টাল কুইণ্টাল কুইন্টল""",
    Unit.TONNE: "t mt ton tons tonne tonnes टन ಟನ್ ଟନ ଟନ୍ டன் టన్ను టన్నులు ടൺ ടണ് ટન ਟਨ টন",
    Unit.CRATE: """crate crates caret carets box boxes peti क्रेट क्रेट्स कैरेट कॅरेट पेटी पेटियां पेटियाँ पेट्या
        ಕ್ರೇಟ್ ಕ್ರೇಟು ಬಾಕ್ಸ್ ಪೆಟ್ಟಿಗೆ କ୍ରେଟ କ୍ରେଟ୍ ପେଟି கிரேட் கிரேடு பெட்டி பெட்டிகள்
        క్రేట్ క్రేటు క్రేట్లు పెట్టె పెట్టెలు బాక్సు బాక్సులు ക്രേറ്റ് പെട്ടി പെട്ടികൾ ક્રેટ કેરેટ પેટી બોક્સ
        ਕਰੇਟ ਕ੍ਰੇਟ ਪੇਟੀ ਪੇਟੀਆਂ ক্রেট পেটি বাক্স""",
    Unit.BAG: """bag bags sack sacks bori bora katta बोरी बोरा बोरे बोरियां बोरियाँ कट्टा कट्टे बैग पोते पोती पोतं गोणी गोण्या
        ಚೀಲ ಚೀಲಗಳು ಮೂಟೆ ବସ୍ତା மூட்டை மூட்டைகள் சாக்கு బస్తా బస్తాలు సంచి సంచులు ചാക്ക് ചാക്കുകൾ
        ગુણી ગૂણી બોરી કોથળા કોથળો કટ્ટા ਬੋਰੀ ਬੋਰੀਆਂ ਗੱਟਾ ਗੱਟੇ বস্তা""",
    Unit.MAUND: "maund maunds man mann मन मण ಮಣ ମହଣ மணங்கு மணு మణుగు మణుగులు മന്ന് મણ ਮਣ মণ মন",
}
_UNIT_OF = {plain(word): unit for unit, words in _WORDS.items() for word in words.split()}
# Words that only link a count to the weight of each.
_LINK_WORDS = "of each x and की के का वाली वाले और ના ની નું અને ਦੇ ਦੀਆਂ ਦਾ ਵਾਲੇ ਵਾਲੀਆਂ ਅਤੇ"
_LINKS = frozenset(_LINK_WORDS.split())
_TOKENS = re.compile(r"\.?\d(?:[\d,.]*\d)?|[^\d\s,()×*@]+|[×*@]")

# Most markets quote these for a hundred or a thousand nuts, whatever their heading says.
_NUTS = ("coconut", "tendercoconut")


@dataclass(frozen=True)
class Quantity:
    count: float
    unit: Unit
    kg_each: float  # in one of the unit

    @classmethod
    def in_quintals(cls, quintals: float) -> "Quantity":
        return cls(quintals, Unit.QUINTAL, _FIXED_KG[Unit.QUINTAL])

    @property
    def quintals(self) -> float:
        return round(self.count * self.kg_each / KG_PER_QUINTAL, 4)

    @property
    def weight_varies(self) -> bool:
        return self.unit in _USUAL_KG


def unit_named(word: str) -> Unit | None:
    return _UNIT_OF.get(plain(word))


def kg_in(unit: Unit, state: str | None = None, kg_each: float | None = None) -> float:
    """`kg_each` is the user's own weight for a crate, bag or maund."""
    if unit in _FIXED_KG:
        return _FIXED_KG[unit]
    check_range("kg_each", kg_each)
    in_gujarat = unit is Unit.MAUND and plain_state(state or "") == "gujarat"
    return kg_each or (_GUJARAT_MAUND_KG if in_gujarat else _USUAL_KG[unit])


def read_quantity(
    typed: str, unit: Unit = Unit.QUINTAL, state: str | None = None, kg_each: float | None = None
) -> Quantity:
    """`unit` is that of a bare number. A unit or a weight in the text wins over the arguments."""
    match _amounts(typed):
        case [(count, named)]:
            unit = named or unit
        case [(count, named), (weight, Unit.KG)] | [(weight, Unit.KG), (count, named)] if named in _USUAL_KG:
            unit, kg_each = named, weight
        case [(count, Unit.QUINTAL), (kg, Unit.KG)] if kg < KG_PER_QUINTAL:
            unit, count = Unit.QUINTAL, count + kg / KG_PER_QUINTAL
        case [(count, None), (kg_each, Unit.KG), (_, named)] if named in _USUAL_KG:
            unit = named
        case _:
            raise AdviceError(note(Fault.UNREADABLE_QUANTITY, typed=typed.strip()[:LONGEST_QUANTITY]))
    quantity = Quantity(count, unit, kg_in(unit, state, kg_each))
    check_range("quintals", quantity.quintals)
    return quantity


def size_and_offer(
    quintals: float | None,
    typed: str | None,
    offer: float | None,
    offer_per: Unit | None,
    state: str | None,
    kg_each: float | None,
    unit: Unit = Unit.QUINTAL,
) -> dict[str, Any]:
    """The fields of a `Lot` that depend on units. Its size is given in `quintals` or else `typed`."""
    if (quintals is None) == (typed is None):
        raise AdviceError(note(Fault.ONE_QUANTITY))
    quantity = read_quantity(typed or "", unit, state, kg_each) if quintals is None else Quantity.in_quintals(quintals)
    if offer is not None and offer_per:
        kg = quantity.kg_each if offer_per is quantity.unit else kg_in(offer_per, state, kg_each)
        offer = round(offer * KG_PER_QUINTAL / kg, 2)
    return {"quintals": quantity.quintals if quintals is None else quintals, "quantity": quantity, "offer": offer}


def check_weighed(commodity: str, price: float = 0.0) -> None:
    """`price` tells fowls and eggs that are counted from those that are weighed."""
    if unit_of(commodity, price) != "quintal" or plain(commodity) in _NUTS:
        raise AdviceError(note(Fault.PRICED_BY_COUNT, commodity=commodity))


def _amounts(typed: str) -> list[tuple[float, Unit | None]]:
    """Each number with the unit that follows it. Empty if anything else stands in the text."""
    if len(typed) > LONGEST_QUANTITY:
        return []
    amounts: list[tuple[float, Unit | None]] = []
    for token in _TOKENS.findall(unicodedata.normalize("NFKC", typed)):
        if (number := read_number(token)) is not None:
            amounts.append((number, None))
        elif amounts and (unit := unit_named(token)):
            if amounts[-1][1] is None:
                amounts[-1] = (amounts[-1][0], unit)
            elif len(amounts) == 2:  # the crates of "8 x 25 kg crates"
                amounts.append((0, unit))
            else:
                return []
        elif token not in "×*@" and plain(token) not in _LINKS:
            return []
    return amounts
