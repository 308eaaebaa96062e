"""Writing a romanised Indian name in an Indian script.

Roman spelling hides vowel length and retroflex consonants, so these rules give a readable guess, not the spelling.
"""

import re
from typing import Literal, get_args

Script = Literal["Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Odia", "Tamil", "Telugu", "Kannada", "Malayalam"]

# Unicode lays the scripts out alike, in that order, so a word is built in Devanagari and then shifted.
BLOCKS: dict[Script, int] = {script: 0x900 + 0x80 * place for place, script in enumerate(get_args(Script))}
_SCRIPT_AT = {start: script for script, start in BLOCKS.items()}
_SOUTHERN = ("Tamil", "Telugu", "Kannada", "Malayalam")
_NASALS_IN_FULL = ("Bengali", "Odia", "Tamil", "Malayalam")  # the others write a dot
_VIRAMA, _ANUSVARA = "्", "ं"


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


# Capitals are long vowels and retroflex consonants.
_CONSONANTS = _pairs(
    "chh=छ ch=च kh=ख gh=घ jh=झ Th=ठ Dh=ढ th=थ dh=ध ph=फ bh=भ sh=श zh=ळ k=क g=ग j=ज T=ट D=ड t=त d=द n=न p=प b=ब m=म "
    "y=य r=र l=ल v=व w=व s=स h=ह f=फ z=ज"
)
_VOWELS = _pairs("ai=ऐ au=औ A=आ I=ई U=ऊ a=अ i=इ u=उ e=ए o=ओ")
_VOWEL_SIGNS = _pairs("ai=ै au=ौ A=ा I=ी U=ू a= i=ि u=ु e=े o=ो")
_SOUND = re.compile("|".join([*_CONSONANTS, *_VOWELS]))
_LETTER_NAMES = _pairs(
    "a=e b=bI c=sI d=DI e=I f=ef g=jI h=ech i=AI j=je k=ke l=el m=em n=en o=o p=pI q=kyU r=Ar s=es t=TI u=yU v=vI "
    "w=DablyU x=eks y=vAI z=jeD"
)
_COMMON_PARTS = _pairs(
    "nagar=nagar abad=AbAd garh=gaDh gaon=gAv gaom=gAv gram=grAm bazar=bAzAr ghat=ghAT patti=paTTi pettai=peTTai "
    "kottai=koTTai kot=koT pet=peT wadi=wADi wada=wADa wala=wAla pada=pADa guda=guDa gudi=guDi kudi=kuDi "
    "palayam=pAlaiyam kulam=kulam mandi=manDi kund=kunD khed=kheD sagar=sAgar shahr=shahar sarai=sarAy"
)
_PART = re.compile("|".join(_COMMON_PARTS))
_RESPELLINGS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("aa", "A"),
        ("ee", "I"),
        ("oo", "U"),
        ("ou", "au"),
        ("cch", "chch"),
        ("ck|q|c(?!h)", "k"),
        ("x", "ks"),
        ("[tT]t", "TT"),
        ("dd", "DD"),
        ("^ra(?=[mj])", "rA"),
        ("^rai", "rAy"),
        ("^shah", "shAh"),
        ("hat$", "hAT"),
        ("(?<=[^aeiouA])y$", "i"),
        ("ia", "iya"),
        ("(?<![pa])ur(?=u?$)", "Ur"),
        ("a(?=[^aeiouAIUhy][ai]$)", "A"),
        ("(?<!nag)(?<!sAg)(?<!hah)a(?=[rlndsvw]$)", "A"),
        ("a$", "A"),
    )
]
_NASALS = {"ङ": "कखगघ", "ञ": "चछजझ", "ण": "टठडढ", "न": "तथदध", "म": "पफबभ"}
_NASAL_BEFORE = {stop: nasal for nasal, stops in _NASALS.items() for stop in stops}
_SHORTENED = str.maketrans("एओेो", "ऎऒॆॊ")
# Tamil has one letter for each place of articulation.
_TO_TAMIL = str.maketrans("खगघछझठडढथदधफबभशळ", "कककचजटटटतततपपपषऴ")
# Malayalam has its own letters for consonants that end a syllable.
CHILLUS = {"ണ്": "ൺ", "ന്": "ൻ", "ര്": "ർ", "ല്": "ൽ", "ള്": "ൾ"}
# Each script's own habits, applied after the shift.
_HABITS: dict[Script, dict[str, str]] = {
    "Bengali": {"\u09b5": "ব", "\u09b3": "ল", "(?<=[^্])য": "\u09df"},
    "Gurmukhi": {
        "\u0a33": "ਲ",
        r"([ਨਮ])੍\1": r"ੰ\1",
        r"(.)੍\1": r"ੱ\1",
        "੍(?!ਰ)": "",
        "(?<![ਾੀੇੈੋੌਆਈਉਊਏਐਓਔ])ਂ": "ੰ",
    },
    "Odia": {"\u0b35": "ବ", "(?<=.)ଯ": "\u0b5f"},
    "Tamil": {"(?<=.)ந(?!்த)": "ன"},
    "Telugu": {"మ్$": "ం"},
    "Malayalam": {
        "ള": "ഴ",
        "ണ്ഡ": "ണ്ട",
        "മ്$|മ്(?=ബ)|ങ്(?=ഗ)": "ം",
        **{f"(?<=.){full}(?![{full[0]}യടഠഢതഥദധ])": chillu for full, chillu in CHILLUS.items()},
        "ര്(?!യ)": "ർ",
    },
}


def transliterate(word: str, script: Script) -> str:
    """One word of ASCII letters. A short word in capitals is read out letter by letter."""
    if len(word) == 1 or (word.isupper() and len(word) <= 5 and len(re.findall("[AEIOU]", word)) < 2):
        return "".join(_write(_LETTER_NAMES[letter], script) for letter in word.lower())
    sounds = _PART.sub(lambda part: _COMMON_PARTS[part[0]], word.lower())
    for pattern, sound in _RESPELLINGS:
        sounds = pattern.sub(sound, sounds)
    if script in ("Devanagari", "Gujarati", "Gurmukhi"):
        sounds = re.sub("[iu]$", lambda vowel: vowel[0].upper(), sounds)
    return _write(sounds, script)


def _write(sounds: str, script: Script) -> str:
    southern = script in _SOUTHERN
    pieces = _SOUND.findall(sounds)
    text = ""
    for before, piece, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        if piece in _VOWELS:
            text += (_VOWEL_SIGNS if before in _CONSONANTS else _VOWELS)[piece]
        elif piece in "nm" and before in _VOWELS and _CONSONANTS.get(after) in _NASAL_BEFORE and _blends(piece, after):
            text += _NASAL_BEFORE[_CONSONANTS[after]] + _VIRAMA if script in _NASALS_IN_FULL else _ANUSVARA
        else:
            # The north drops an unwritten "a" between consonants, where the south must mark its absence.
            joins = after in _CONSONANTS and (not before or after[0] == piece or after in "ryvw" or piece[0] == "s")
            text += _CONSONANTS[piece] + (_VIRAMA if joins or (southern and after not in _VOWELS) else "")
    if southern:
        text = re.sub(f"[एओेो](?=$|.{_VIRAMA}.|{_ANUSVARA})", lambda vowel: vowel[0].translate(_SHORTENED), text)
    if script == "Tamil":
        text = text.translate(_TO_TAMIL)
    text = "".join(chr(ord(letter) - BLOCKS["Devanagari"] + BLOCKS[script]) for letter in text)
    for pattern, letters in _HABITS.get(script, {}).items():
        text = re.sub(pattern, letters, text)
    return text


def _blends(nasal: str, stop: str) -> bool:
    """Whether the two are one cluster, as in "Ambala", and not the seam of two words, as in "Rampur"."""
    return stop[0] == "b" if nasal == "m" else stop[0] not in "pbf"


def script_of(text: str) -> Script | None:
    """The script of the first letter."""
    return _SCRIPT_AT.get(ord(text[0]) & ~0x7F)


_TO_ROMAN = {
    **{letter: sound.lower() for table in (_VOWELS, _VOWEL_SIGNS) for sound, letter in table.items() if letter},
    **{letter: sound.lower() for sound, letter in reversed(_CONSONANTS.items())},
    **_pairs("ङ=n ञ=n ण=n ऩ=n ऱ=r ळ=l ऴ=l ष=sh ऋ=ri ृ=ri ऎ=e ऒ=o ॆ=e ॊ=o ॅ=e ॉ=o ऑ=o ं=n ँ=n \u095f=y \u0971=v"),
    **_pairs("\u095c=d \u095d=dh \u095b=j \u095e=ph"),
}
# Letters and pairs that do not sound like what Devanagari has in their place.
_OWN_SOUNDS = _pairs("ੰ=n ੱ= ৎ=t ৰ=r ൺ=n ൻ=n ർ=r ൽ=l ൾ=l ൗ=au റ്റ=tt ന്റ=nt ങ്ങ=ng ഞ്ഞ=nj")
_OWN_SOUND = re.compile("|".join(_OWN_SOUNDS))


def romanise(text: str) -> str:
    """Text in any of the scripts as lower-case Roman letters, without the unwritten "a". For matching, not reading."""
    text = _OWN_SOUND.sub(lambda found: _OWN_SOUNDS[found[0]], text)
    return "".join(
        _TO_ROMAN.get(chr(BLOCKS["Devanagari"] + ord(letter) % 0x80), "") if script_of(letter) else letter
        for letter in text.casefold().replace("\u200c", "").replace("\u200d", "")
    )
