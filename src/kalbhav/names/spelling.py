"""The rules under which two spellings are one name."""

import re
import unicodedata
import zlib
from collections.abc import Callable
from functools import lru_cache

import polars as pl

# Each state's label, with the other names that it is published or typed under.
STATES = {
    "Andaman and Nicobar": ("Andaman & Nicobar", "Andaman and Nicobar Islands", "Andaman & Nicobar Islands"),
    "Andhra Pradesh": (),
    "Arunachal Pradesh": (),
    "Chattisgarh": ("Chhattisgarh",),
    "Himachal Pradesh": (),
    "Jammu and Kashmir": ("Jammu & Kashmir",),
    "Kerala": ("Keralam",),
    "Madhya Pradesh": (),
    "NCT of Delhi": ("Delhi",),
    "Odisha": ("Orissa",),
    "Pondicherry": ("Puducherry",),
    "Tamil Nadu": (),
    "Uttar Pradesh": (),
    "Uttarakhand": ("Uttrakhand", "Uttaranchal"),
    "West Bengal": (),
}

# "APMC", Himachal's "PMY" and "SMY", and a final "Market" came and went in renames, and never tell two yards apart.
_MARKET_WORDS = re.compile(r"(?<![a-z])a\.?p\.?m\.?c(?![a-z])|^\s*[ps]my\s")
_FINAL_MARKET = re.compile(r"(?<=\S)[\s_]+market\W*$")
_RETAIL = re.compile(r"uzhavars[ah]+n[dt]h?ai|r[ay]i?th?ubaz|rbz")
_GAPS = re.compile(r"[_\x00-\x1f\x7f-\x9f]")  # control characters could command a terminal
_KEY_LENGTH = 40


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """Only the letters and digits, in lower case. The vowel signs of Indian scripts count as letters."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")


def plain_market(name: str) -> str:
    return plain(_FINAL_MARKET.sub("", _MARKET_WORDS.sub(" ", name.casefold()))) or plain(name)


_STATE_LABELS = {plain(name): label for label, others in STATES.items() for name in (label, *others)}


def state_label(name: str) -> str:
    return _STATE_LABELS.get(plain(name)) or tidy(name).title()


def plain_state(name: str) -> str:
    return plain(state_label(name))


PLAIN_BY_KIND: dict[str, Callable[[str], str]] = {
    "state": plain_state,
    "district": plain,
    "market": plain_market,
    "commodity": plain,
    "variety": plain,
}


def tidy(name: str) -> str:
    """A name fit to show, and to stand between the bars of a series id."""
    words = " ".join(_GAPS.sub(" ", name).replace("|", "/").split())
    return words.title() if words.islower() else words


def key_part(plain_name: str) -> str:
    """A plain name in ASCII, short enough for an address or a file name. A checksum stands for what is left out."""
    kept = re.sub("[^a-z0-9]", "", plain_name)[:_KEY_LENGTH]
    return kept if kept and kept == plain_name else f"{kept}{zlib.crc32(plain_name.encode()):08x}"


def is_retail(plain_name: str) -> bool:
    """Uzhavar Sandhai and Rythu Bazar markets, where farmers sell to consumers."""
    return _RETAIL.search(plain_name) is not None


def respell(frame: pl.DataFrame, columns: list[str], rule: Callable[..., str | None], into: str) -> pl.DataFrame:
    """Add a column by a Python rule, which is called once for each distinct row of `columns`."""
    distinct = frame.select(columns).unique()
    results = pl.Series(into, [rule(*row) for row in distinct.iter_rows()], pl.String)
    return frame.join(distinct.with_columns(results), on=columns, how="left", nulls_equal=True, maintain_order="left")
