import re

import polars as pl
import pytest

from kalbhav.archive.identity import identify, names_in
from kalbhav.archive.likely_pairs import likely_pairs
from kalbhav.names.aliases import SHIPPED, load_aliases, shipped_aliases
from kalbhav.names.spelling import plain_market
from kalbhav.runtime.errors import KalbhavError
from tests.archive.made_up import daily, day

HEADER = "kind,state,commodity,name,same_as\n"


def identities(*tables):
    return identify(names_in(pl.concat(tables)), shipped_aliases())


def series_count(*tables):
    return identities(*tables)["series_id"].n_unique()


def write_aliases(home, rows):
    home.root.mkdir(exist_ok=True)
    home.aliases.write_text(HEADER + rows, encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"market": "Malur"}, {"market": "Malur APMC"}),
        ({"market": "Malur APMC"}, {"market": "APMC MALUR "}),
        ({"market": "Malur"}, {"market": "Malur Market"}),
        ({"market": "malur_fv"}, {"market": "Malur(F&V) APMC"}),
        ({"state": "uttar_pradesh"}, {"state": "Uttar Pradesh"}),
        ({"state": "Kerala"}, {"state": "Keralam"}),
        ({"commodity": "Paddy(Dhan)(Common)"}, {"commodity": "Paddy(Common)"}),
        ({"district": "Mysore", "market": "Mysore (Bandipalya)"}, {"district": "Mysuru", "market": "Mysuru APMC"}),
        ({"district": "Kolar"}, {"district": "Chikkaballapur"}),
        ({"district": None}, {}),
        ({}, {"district": None}),
        ({"variety": None}, {}),
        ({}, {"variety": None}),
    ],
)
def test_a_rename_or_a_missing_label_does_not_split_a_series(old, new):
    assert series_count(daily([900], **old), daily([900], start=1, **new)) == 1


@pytest.mark.parametrize(
    ("one", "another"),
    [
        ({"market": "Tharad"}, {"market": "Thara"}),
        ({"market": "Lasalgaon"}, {"market": "Lasalgaon(Niphad) APMC"}),
        ({"market": "Punalur Market"}, {"market": "Punalur VFPCK Market"}),
        ({"market": "Indore APMC"}, {"market": "Indore(F&V) APMC"}),
        ({"market": "कटनी"}, {"market": "कटना"}),
        ({"district": "Kolar"}, {"district": "Udupi"}),
        ({"state": "Goa"}, {}),
        ({"commodity": "Onion"}, {"commodity": "Onion Green"}),
        ({"variety": "Hybrid"}, {}),
    ],
)
def test_alike_names_stay_apart(one, another):
    assert series_count(daily([900], **one), daily([900], start=1, **another)) == 2


@pytest.mark.parametrize("label", ["district", "variety"])
@pytest.mark.parametrize(("starts", "count"), [((0, 1, 2), 3), ((1, 1, 0), 3), ((0, 2, 1), 2), ((1, 2, 0), 2)])
def test_a_missing_label_joins_only_a_sole_candidate(label, starts, count):
    names = [daily([900], start, **{label: name}) for start, name in zip(starts, ["One", "Two", None], strict=True)]
    assert series_count(*names) == count


def test_keys_are_fit_for_addresses_and_ids_have_six_parts():
    names = ["ଜଟଣୀ", "ବାଙ୍କୀ", "a|b/../c\x1b[2J", "?", "Long" * 50, "Long" * 51]
    found = identities(*(daily([900], market=name, commodity=name) for name in names))
    for column in ("market_key", "commodity_key"):
        assert found[column].n_unique() == len(names)
        assert all(re.fullmatch("[a-z0-9-]{1,64}", key) for key in found[column])
    assert set(found["series_id"].str.count_matches("|", literal=True)) == {5}
    assert all(label.isprintable() for label in found["market_label"])


def test_a_rename_changes_the_label_and_keeps_the_keys(archive):
    archive.add(daily([900], market="Hubli (Amaragol)"))
    before = archive.history().series
    archive.add(daily([900], start=1, market="APMC Hubballi "))
    after = archive.history().series
    assert after["series_id"].to_list() == ["mandi|Karnataka|Kolar|Hubli (Amaragol)|Tomato|Local"]
    assert after.select("market_key", "commodity_key").equals(before.select("market_key", "commodity_key"))
    assert after["market"].to_list() == ["APMC Hubballi"]
    assert set(archive.spellings().filter(kind="market")["name"]) == {"Hubli (Amaragol)", "APMC Hubballi"}


def test_importing_older_history_keeps_the_market_key_and_redirects_the_series_id(archive):
    archive.add(daily([900], start=1, market="Hubballi APMC"))
    before = archive.history().series.row(0, named=True)
    archive.add(daily([900], market="Hubli (Amaragol)"))
    after = archive.history().series.row(0, named=True)
    assert after["market_key"] == before["market_key"]
    assert archive.redirects().filter(kind="series").rows() == [("series", before["series_id"], after["series_id"])]


@pytest.mark.parametrize(
    ("new", "alias"),
    [
        ({"market": "Maluru", "district": "New Kolar"}, "market,karnataka,,Maluru APMC,Malur"),
        ({"market": "Hubballi"}, "market,Karnataka,,Hubballi,Malur"),
        ({"district": "Udupi"}, "market,Karnataka,,Malur,Malur"),
        ({"district": "Udupi"}, "district,Karnataka,,Udupi,Kolar"),
        ({"state": "Mysore"}, "State,,,Mysore,Karnataka"),
        ({"commodity": "Tamatar"}, "commodity,,,Tamatar,Tomato"),
        ({"variety": "Nati"}, "variety,,Tomato,Nati,Local"),
        ({"variety": "Nati"}, "variety,Karnataka,Tomato,Nati,Local"),
    ],
)
def test_an_operators_alias_merges_the_past_and_leaves_redirects(archive, home, new, alias):
    archive.add(pl.concat([daily([900]), daily([950], start=1, **new)]))
    before = archive.history().series
    write_aliases(home, alias)
    after = archive.history()
    assert (len(before), after.panel(after.commodities[0]).price.tolist()) == (2, [[900, 950]])
    leads_to = dict(archive.redirects().select("old", "new").iter_rows())
    for column in ("series_id", "market_key", "commodity_key"):
        assert {leads_to.get(key, key) for key in before[column]} == set(after.series[column])


def test_a_regional_synonym_joins_its_crop_and_does_not_rename_it(archive):
    archive.add(daily([900], commodity="Bajra(Pearl Millet/Cumbu)"))
    archive.add(daily([950], start=1, commodity="Sajje", market="Kolar"))

    assert set(archive.history().series["commodity"]) == {"Bajra(Pearl Millet/Cumbu)"}
    assert ("commodity", "sajje", "bajrapearlmilletcumbu") in archive.redirects().rows()


def test_aliases_that_form_a_circle_still_join(home):
    write_aliases(home, "commodity,,,A,B\ncommodity,,,B,C\ncommodity,,,C,A\n")
    assert len({load_aliases(home.aliases).commodity(name) for name in "ABC"}) == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [("yard,Goa,,A,B", "line 2: the kind 'yard'"), ("market,,,A,B", "needs its state"), ("commodity,,,A,", "same_as")],
)
def test_a_faulty_alias_is_named_and_stops_an_import(archive, home, row, message):
    write_aliases(home, row)
    with pytest.raises(KalbhavError, match=message):
        archive.add(daily([900]))
    assert archive.is_empty


def test_every_shipped_alias_points_at_a_key():
    aliases = shipped_aliases()
    for state, same_as in pl.read_csv(SHIPPED, comment_prefix="#").filter(kind="market")["state", "same_as"].rows():
        assert aliases.market(aliases.state(state), same_as) == plain_market(same_as)


def test_spellings_give_every_known_name():
    assert set(shipped_aliases().spellings("state", "keralam")) == {"keralam", "Kerala", "Keralam"}
    assert shipped_aliases().spellings("commodity", "Cardamom") == ["Cardamom", "Cardamoms"]


def test_a_market_is_official_from_its_first_official_quote(archive):
    retail = daily([900], market="Hosur(Uzhavar Sandhai )")
    archive.add(pl.concat([daily([900] * 3, source="survey"), daily([900], start=2), retail]))
    assert archive.history(day(2)).series.select("official", "retail").rows() == [(True, True), (False, False)]
    assert archive.history(day(3)).series["official"].all()


def test_likely_pairs_are_handovers_and_not_markets_that_trade_side_by_side():
    pairs = likely_pairs(
        identities(
            daily([900] * 30, market="Srinivasapur"),
            daily([900] * 30, start=31, market="Srinivaspura"),
            daily([900] * 60, market="Tharad"),
            daily([900] * 60, market="Thara"),
            daily([900] * 30, start=31, market="Bangarpet"),
        )
    )
    assert pairs.select("kind", "name", "same_as").rows() == [("market", "Srinivaspura", "Srinivasapur")]
