"""The crops that keep for months, under each name that Agmarknet has given them. The list is model-labelled.

Milled goods, such as rice and dal, are left out: farmers do not hold them.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from kalbhav.names.aliases import shipped_aliases

Family = Literal["onion", "potato", "garlic", "grain", "pulse", "oilseed", "fibre", "spice"]
# The families that lose weight and rot in store, and whose prices swing with the season. The others are dry crops.
FRESH_FAMILIES = ("onion", "potato", "garlic")


class Staple(NamedTuple):
    name: str  # what the shipped tables call it
    family: Family

    @property
    def dry(self) -> bool:
        return self.family not in FRESH_FAMILIES


# Each crop's own name comes first.
_NAMES: dict[Family, str] = {
    "onion": "onion",
    "potato": "potato",
    "garlic": "garlic",
    "grain": """wheat; maize; paddy = Paddy(Common) = Paddy(Dhan); basmati = Paddy(Basmati); bajra;
        jowar = Jowar(Sorghum); ragi; barley = Barley(Jau); kodo = Kodo Millet(Varagu); kutki;
        foxtail millet = Foxtail Millet(Navane); rajgir""",
    "pulse": """gram = Bengal Gram(Gram)(Whole) = Bengal Gram(Gram) = Bengal Gram = Chana;
        kabuli chana = Kabuli Chana(Chickpeas-White); tur = Arhar/Tur = Arhar = Tur (Arhar) = Red Gram;
        moong = Green Gram(Moong) = Moong(Green Gram) = Green Gram; urad = Black Gram(Urd Beans) = Black Gram;
        lentil = Lentil(Masur) = Masur; cowpea = Cowpea(Lobia) = Alasande Gram;
        horse gram = Kulthi(Horse Gram); dry peas = Peas(Dry) = White Peas; moth = Mataki; lak = Lak(Teora);
        guar seed = Guar Seed(Cluster Beans Seed)""",
    "oilseed": """soyabean; mustard = Rapeseed/Mustard = Rapeseed; groundnut; sunflower; safflower;
        sesamum; castor = Castor Seed; linseed; niger = Nigerseed = Niger Seed(Ramtil); taramira; copra""",
    "fibre": "cotton = Cotton(Lint) = Kapas; jute",
    "spice": """turmeric; cumin = Cummin Seed(Jeera); coriander seed = Corriander seed; methi seed = Methi Seeds;
        fennel = Soanf; ajwan; black pepper; dry chillies""",
}
_SPELT = {
    spelling.strip(): Staple(crop.split("=")[0].strip(), family)
    for family, crops in _NAMES.items()
    for crop in crops.split(";")
    for spelling in crop.split("=")
}
STAPLES = {staple.name: staple for staple in _SPELT.values()}


@lru_cache(maxsize=1)
def _by_root() -> dict[str, Staple]:
    return {shipped_aliases().commodity(spelling): staple for spelling, staple in _SPELT.items()}


@lru_cache(maxsize=1 << 12)
def staple_of(commodity: str) -> Staple | None:
    """None for a commodity that is not stored for a season."""
    return _by_root().get(shipped_aliases().commodity(commodity))
