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
    ],
)
def test_a_wrong_or_ambiguous_name_gets_the_choices(names, message):
    with pytest.raises(KalbhavError, match=message):
        find_series(SERIES, **names)
