import polars as pl
import pytest

from kalbhav.names.lookup import find_series
from kalbhav.runtime.errors import KalbhavError

SERIES = pl.DataFrame(
    [
        ("Maharashtra", "mh-lasalgaon", "Lasalgaon APMC", "onion", "Onion", "Red"),
        ("Maharashtra", "mh-lasalgaon", "Lasalgaon APMC", "onion", "Onion", "Red Big"),
        ("Maharashtra", "mh-lasalgaon", "Lasalgaon APMC", "onion-green", "Onion Green", None),
        ("Maharashtra", "mh-niphad", "Lasalgaon(Niphad)", "onion-green", "Onion Green", None),
        ("Maharashtra", "mh-aurangabad", "Aurangabad", "onion", "Onion", None),
        ("Bihar", "br-aurangabad", "Aurangabad", "onion", "Onion", None),
        ("Karnataka", "ka-mysore", "Mysuru", "tomato", "Tomato", None),
        ("Odisha", "od-banki", "बांकी", "tomato", "Tomato", None),
        ("Odisha", "od-baki", "बाकी", "tomato", "Tomato", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "onion", "Onion", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "gram", "Bengal Gram(Gram)(Whole)", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "kabuli", "Kabuli Chana(Chickpeas-White)", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "tur", "Arhar/Tur", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "turmeric", "Turmeric", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "cabbage", "Cabbage", None),
        ("Madhya Pradesh", "mp-indore", "Indore", "cauliflower", "Cauliflower", None),
        ("Madhya Pradesh", "mp-indore-fv", "Indore(F&V)", "broken", "Broken Rice", None),
        ("Madhya Pradesh", "mp-dhar", "Dhar", "kabuli", "Kabuli Chana(Chickpeas-White)", None),
    ],
    schema=["state", "market_key", "market", "commodity_key", "commodity", "variety"],
    orient="row",
).with_columns(district=pl.lit(None, pl.String), series_id=pl.int_range(pl.len()))
FORMER = pl.DataFrame({"kind": ["market"], "key": ["ka-mysore"], "name": ["Mysore (Bandipalya)"]})


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ({"market": " lasalgaon", "commodity": "ONION"}, [0, 1]),
        ({"market": "Lasalgaon", "commodity": "onion", "variety": "red"}, [0]),
        ({"market": "niphad"}, [3]),
        ({"market": "बाकी"}, [8]),
        ({"market": "Mysuru Market"}, [6]),
        ({"market": "Mysuru A.P.M.C."}, [6]),
        ({"market": "Aurangabad", "state": "bihar"}, [5]),
        ({"state": "orissa"}, [7, 8]),
        ({"market": "mh-aurangabad"}, [4]),
        ({"market": "mysore", "commodity": "tom"}, [6]),
        ({"commodity": "green"}, [2, 3]),
        ({"market": "इंदौर", "commodity": "प्याज"}, [9]),
        ({"market": "indore mandi", "commodity": "pyaj", "state": "मध्य प्रदेश"}, [9]),
        ({"market": "Indore", "commodity": "chana"}, [10]),
        ({"market": "Indore", "commodity": "Kabuli chana"}, [11]),
        ({"market": "Indore", "commodity": "tur"}, [12]),
        ({"market": "Indore", "commodity": "ತೊಗರಿ"}, [12]),
        ({"market": "indore f&v"}, [16]),
        ({"market": "Lasalgaon", "commodity": "कांदा", "variety": "लाल"}, [0]),
    ],
)
def test_typed_names_find_their_series(names, rows):
    assert find_series(SERIES, spellings=FORMER, **names)["series_id"].to_list() == rows


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"market": "Lasalgoan"}, "Did you mean Lasalgaon APMC"),
        ({"market": "Aurangabad"}, r"(?s)matches 2 markets.*Bihar \[br-aurangabad\].*Maharashtra"),
        ({"market": "Niphad", "commodity": "Onion"}, "has no prices of Onion. It has: Onion Green"),
        ({"commodity": "oni"}, "could be Onion, Onion Green"),
        ({"market": "Mysuru", "state": "Bihar"}, "no market 'Mysuru' in Bihar"),
        ({"market": "(["}, "no market"),
        ({"market": "Dhar", "commodity": "chana"}, "Dhar has no prices of chana. It has: Kabuli Chana"),
        ({"commodity": "rice"}, "no commodity 'rice'. Did you mean Broken Rice"),
        ({"market": "Indore", "commodity": "gobhi"}, "could be Cabbage, Cauliflower"),
        ({"market": "Indore", "commodity": "onoin"}, "Did you mean Onion"),
        ({"market": "Indaur"}, "Did you mean Indore"),
    ],
)
def test_a_wrong_or_ambiguous_name_gets_the_choices(names, message):
    with pytest.raises(KalbhavError, match=message):
        find_series(SERIES, **names)


def test_only_a_whole_name_is_taken_in_silence(capsys):
    find_series(SERIES, market="Lasalgaon", commodity="प्याज")
    assert capsys.readouterr().err == ""

    find_series(SERIES, market="niphad", commodity="green")

    assert capsys.readouterr().err.splitlines() == [
        "Taking the commodity 'green' for Onion Green.",
        "Taking the market 'niphad' for Lasalgaon(Niphad), Maharashtra.",
    ]
