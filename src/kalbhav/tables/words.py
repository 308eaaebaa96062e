"""Words for money and measures, in English and ten Indian languages. Each is a pattern for `folded` text."""

import re
import unicodedata

# Indian languages join endings to a noun, so their words here are stems.
INDIC = "\u0900-\u0d7f"
LETTER = f"[a-z{INDIC}]"

_UNWRITTEN = dict.fromkeys(map(ord, "\u200c\u200d\u093c\u09bc\u0a3c\u0abc\u0b3c"))  # joiners, and the nukta
_DIGITS = {zero + digit: str(digit) for zero in range(0x0966, 0x0D67, 0x80) for digit in range(10)}


def folded(text: str) -> str:
    """Without the differences that a reader does not see, and with Western digits."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_UNWRITTEN | _DIGITS)


def any_of(words: str, stems: str = "") -> str:
    """A pattern for any of the words, and any word that starts with one of the stems."""
    return f"(?:{'|'.join([*(f'{stem}[{INDIC}]*' for stem in folded(stems).split()), *folded(words).split()])})"


def whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!{LETTER}){pattern}(?!{LETTER})")


RUPEES = any_of("rs inr ₹ rupees? रु रू ರೂ ଟ ரூ રૂ રુ રૂા ਰੁ రూ", "रुप रूप ರೂಪಾಯಿ ଟଙ୍କା ரூபா രൂപ રૂપિયા ਰੁਪ రూపాయ টাকা রুপি")
PER = any_of("per prati प्रति प्रती ಪ್ರತಿ ପ୍ରତି ପିଛା ஒரு ഒരു પ્રતિ ਪ੍ਰਤੀ ప్రతి প্রতি")
KILOGRAM = any_of(
    "kgs? kilos? kilogram(?:me)?s?",
    "किलो किग्रा केजी ಕೆಜಿ ಕಿಲೋ କିଲୋ କେଜି କିଗ୍ରା கிலோ കിലോ કિલો કીલો કિગ્રા ਕਿਲੋ ਕਿੱਲੋ కిలో కేజీ কেজি কিলো",
)
QUINTAL = any_of(
    "q qtl?s? qntl?s? qnt qui quint quintals? qunitals? kwintal",
    "क्विं क्विन्ट कुंतल कुन्तल कुंटल ಕ್ವಿಂಟ କୁଇଣ୍ଟା କ୍ୱିଣ୍ଟା குவிண்டா ക്വിന്റ ക്വിൻറ ક્વિન્ટ ક્વિંટ કવિન્ટ ਕੁਇੰਟ క్వింటా কুইন্টা কুইণ্টা",
)
TONNE = any_of("t mts? tonnes? tons? टन ଟନ୍? ટન ਟਨ টন", "ಟನ್ டன் ടൺ ടണ്ണ టన్ను")
GRAM = any_of("g gms? grams? ग्राम ಗ್ರಾಂ ଗ୍ରାମ கிராம் ഗ്രാം ગ્રામ ਗ੍ਰਾਮ గ్రాములు গ্রাম")
BUNDLE = any_of("bundles? bunch(?:es)? judi gaddi जुडी गड्डी पेंढी ବିଡା ઝૂડી ਗੁੱਛੀ আঁটি", "ಕಟ್ಟ கட்டு കെട്ട కట్ట")
DOZEN = any_of("dozens? doz dzn? दर्जन डझन ଡଜନ ડઝન ਦਰਜਨ ডজন", "ಡಜನ டஜன ഡസ డజన")
PIECE = any_of("units? pieces? pcs? nos? numbers? nuts? each nag नग पीस ଗୋଟା எண்ணிக்கை എണ്ണം નંગ ਨਗ পিস", "ಸಂಖ್ಯೆ")
HUNDRED_PIECES = any_of("शेकडा सैकडा")
# Their weight differs from place to place.
CONTAINER = any_of(
    "bags? bori katta crates? box(?:es)? sacks? maunds? mann? baskets? trucks? lbs? pounds? candy peti trays? cartons? "
    "packets? tins? bales? बोरी बोरा कट्टा पोते गोणी क्रेट कैरेट पेटी मन मण ବସ୍ତା મણ ગુણી ਬੋਰੀ ਮਣ বস্তা মণ",
    "ಚೀಲ ಕ್ರೇಟ ಬಾಕ್ಸ மூட்டை பெட்டி ചാക്ക പെട്ടി బస్తా పెట్టె",
)
