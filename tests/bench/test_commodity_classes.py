import polars as pl
import pytest

from kalbhav.names.classes import commodity_class, is_non_food


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ONION", "top"),
        ("Onion Green", "vegetable"),
        ("Sweet Potato", "vegetable"),
        ("Paddy(Dhan)(Common)", "cereal"),
        ("Arhar (Tur/Red Gram)(Whole)", "pulse"),
        ("Cowpea (Veg)", "vegetable"),
        ("Coriander", "spice"),
        ("Coriander(Leaves)", "vegetable"),
        ("Gur(Jaggery)", "sugar"),
        ("Egg", "dairy_meat_fish"),
        ("Cotton(Lint)", None),
        ("Moon rock", None),
        ("प्याज", None),
    ],
)
def test_a_name_gets_its_class_whatever_its_gloss_or_case(name, expected):
    assert commodity_class(name) == expected


def test_every_commodity_in_the_real_files_is_classed_or_known_not_to_be_food(real_data):
    names = {
        name
        for path in (real_data / "prices").iterdir()
        for name in pl.read_parquet(path, columns=["commodity"])["commodity"].unique().drop_nulls()
    }
    assert len(names) > 400
    assert [name for name in names if not (commodity_class(name) or is_non_food(name))] == []


def test_the_classes_are_those_of_the_real_suites(real_data):
    catalogs = pl.concat(
        pl.read_parquet(path, columns=["commodity", "cclass"])
        for path in real_data.glob("suites/*/series/catalog.parquet")
    )
    expected = dict(catalogs.drop_nulls().unique().iter_rows())
    assert {name: commodity_class(name) for name in expected} == expected
