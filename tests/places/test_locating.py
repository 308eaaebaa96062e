import numpy as np
import polars as pl
import pytest

from kalbhav.places import distances_km, locate, native_names
from kalbhav.places.distances import Points
from kalbhav.places.gazetteer import gazetteer_of, table
from kalbhav.places.nearness import known_km
from kalbhav.places.pin_codes import pin_spot
from kalbhav.places.remembered import with_rough_marked
from kalbhav.runtime.errors import KalbhavError

KOLAR, NASHIK, PUNE, BENGALURU = (13.14, 78.13), (20.0, 73.79), (18.52, 73.86), (12.97, 77.59)


def located(*places, corrections=None):
    frame = pl.DataFrame(places, schema=dict.fromkeys(["state", "district", "market"], pl.String), orient="row")
    return locate(frame, corrections).select("latitude", "longitude", "located_by").rows()


@pytest.mark.parametrize(
    ("place", "point", "how"),
    [
        (("Karnataka", "Kolar", "Kolar"), KOLAR, "town"),
        (("karnataka", None, "KOLAR APMC"), KOLAR, "town"),
        (("Karnataka", "NA", "APMC Kolar "), KOLAR, "town"),
        (("Maharashtra", "Nashik", "Nasik"), NASHIK, "town"),
        (("Maharashtra", "Pune", "Pune(Khadiki Nowhere) APMC"), PUNE, "town"),
        (("Maharashtra", "Pune", "Junnar(Narayangaon)"), (19.12, 73.97), "guess"),
        (("Maharashtra", "Nashik", "Nampur"), (20.72, 74.32), "town"),
        (("Maharashtra", "Nashik", "Kalvan"), (20.49, 74.02), "town"),
        (("Madhya Pradesh", "Neemuch", "Neemuch"), (24.46, 74.87), "town"),
        (("Karnataka", "Bangalore", "Ramanagara"), (12.72, 77.28), "town"),
        (("Haryana", "Rohtak", "Meham APMC"), (28.97, 76.3), "town"),
        (("Gujarat", "Surat", "Mahuva"), (21.02, 73.15), "guess"),  # and not its large namesake across the gulf
        (("Maharashtra", "Pune", "Indapur"), (18.11, 75.03), "town"),  # as far from the seat, but its office agrees
        (("Gujarat", "Patan", "Patan"), (23.85, 72.13), "town"),
        (("Maharashtra", "Yavatmal", "Nowhere Much, Dist Yeotmal"), (20.39, 78.13), "district"),
        (("Karnataka", "Bangalore", "Binny Mill (F&V), Bangalore"), BENGALURU, "town"),
        (("Karnataka", None, "Binny Mill (FF&V) Bengaluru APMC"), BENGALURU, "town"),
        (("uttar_pradesh", "agra", "agra"), (27.18, 78.02), "town"),
        (("Orissa", "Cuttack", "Cuttack"), (20.46, 85.88), "town"),
        (("Keralam", "Thirssur", "Thrissur Market"), (10.52, 76.22), "town"),
        (("Tamil Nadu", "Salem", "Salem(Uzhavar Sandhai )"), (11.65, 78.16), "town"),
        (("Himachal Pradesh", None, "Mandi(Nowhere)"), (31.71, 76.93), "town"),
        (("Maharashtra", "Nashik", "Nowhere Much"), NASHIK, "district"),
        (("NCT of Delhi", None, "Azadpur"), (28.65, 77.23), "district"),
        (("Gujarat", "Kachchh", "Nowhere Much"), (23.25, 69.67), "district"),
    ],
)
def test_spellings_old_and_new_find_their_town(place, point, how):
    [(latitude, longitude, located_by)] = located(place)
    assert ((latitude, longitude), located_by) == (pytest.approx(point, abs=0.03), how)


@pytest.mark.parametrize(
    "place",
    [("Punjab", None, "Kolar"), ("Atlantis", "Kolar", "Kolar"), (None, None, "Kolar"), ("Karnataka", "NA", "कोई")],
)
def test_a_market_is_left_unplaced_rather_than_put_in_another_state(place):
    assert located(place) == [(None, None, None)]


def test_the_district_decides_between_namesakes():
    east, west = located(*(("Uttar Pradesh", district, "Akbarpur") for district in ("Ambedkarnagar", "Kanpur")))
    assert (east[1], west[1]) == pytest.approx((82.53, 79.95), abs=0.03)


def test_a_namesake_far_from_the_district_is_passed_over():
    assert located(("Karnataka", "Bidar", "Kolar"))[0][2] == "district"


def test_a_point_does_not_depend_on_other_rows():
    places = [("Uttar Pradesh", "Kanpur", "Akbarpur"), ("Uttar Pradesh", None, "Akbarpur")]
    assert located(*places) == [located(place)[0] for place in places]


def test_a_frame_may_be_empty_or_lack_districts():
    assert located() == []
    assert locate(pl.DataFrame({"state": ["Karnataka"], "market": ["Kolar"]}))["located_by"].item() == "town"


def test_every_listed_seat_is_a_town_of_its_state():
    assert all(gazetteer_of(state).listed_seat(district) for state, district, _ in table("district_seats.csv").rows())


def test_towns_keep_their_names_in_indian_scripts():
    assert "पुणे" in native_names("Maharashtra", "Pune", "Pune APMC")
    assert native_names("Maharashtra", "Pune", "Nowhere Much") == ()


def test_distances_are_great_circles_and_nan_for_an_unknown_point():
    distances = distances_km([13.0, 14.0, None], [78.0, 78.0, None])
    assert distances[0, :2] == pytest.approx([0, 111.2], abs=0.1)
    assert np.isnan(distances[2]).all()
    assert distances_km(60, 0, [60], [180]) == pytest.approx([6672], abs=1)
    assert np.isnan(distances_km(13, 78, None, None))


@pytest.mark.parametrize("known", [0, 3, 40])
def test_the_nearest_points_are_those_at_the_least_distances(known):
    points = [(None, None), *map(tuple, np.random.default_rng(0).uniform((8, 70), (34, 90), (known, 2)))]
    km = distances_km(*KOLAR, *zip(*points, strict=True))
    nearest = np.argsort(km)[: min(known, 5)]
    assert Points(points).nearest(*KOLAR, 5) == [(position, pytest.approx(km[position])) for position in nearest]


def test_a_correction_wins_and_survives_a_rename_but_stays_off_other_yards(tmp_path):
    path = tmp_path / "coordinates.csv"
    path.write_text("Our points\n\nSTATE;Market;Lat;Lon\nkarnataka;Kolar;13,5;78,5\nKarnataka;Malur;;\n", "utf-8")
    names = [
        ("Karnataka", "Kolar", "Kolar APMC"),
        ("Karnataka", "Kolar", "Kolar(Yard)"),
        ("Madhya Pradesh", None, "Kolar"),
    ]
    points = located(*names, corrections=path)
    assert points[0] == (13.5, 78.5, "correction")
    assert points[1:] == located(*names[1:])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Karnataka,Kolar,78.1,13.1", "line 2.*Swap"),
        ("Karnataka,Kolar,1.3,7.8", "outside India"),
        ("Karnataka,Kolar,13.1,", "both latitude and longitude"),
        ("Karnataka,Kolar,13.1,78\nKarnataka,Kolar APMC,13.2,78", "lines 2 and 3"),
    ],
)
def test_a_faulty_correction_is_named(tmp_path, rows, message):
    path = tmp_path / "coordinates.csv"
    path.write_text(f"state,market,latitude,longitude\n{rows}\n", "utf-8")
    with pytest.raises(KalbhavError, match=message):
        located(("Karnataka", "Kolar", "Kolar"), corrections=path)


def test_a_rough_point_gives_no_distance_but_yards_of_one_town_are_together():
    names = ["Nasik", "Nowhere Much", "Nowhere Much(F&V) APMC", "Nowhere Else", "Sinnar"]
    markets = locate(pl.DataFrame({"state": "Maharashtra", "district": "Nashik", "market": names}))

    from_known, from_rough = (known_km(markets.row(row, named=True), markets) for row in (0, 1))

    assert from_known == pytest.approx([0, np.nan, np.nan, np.nan, 28], abs=2, nan_ok=True)
    assert from_rough == pytest.approx([np.nan, 0, 0, np.nan, np.nan], nan_ok=True)


def test_a_table_stored_without_the_mark_trusts_only_the_points_that_still_hold(home):
    stored = pl.DataFrame(
        [("Nasik", *NASHIK), ("Sinnar", *NASHIK), ("Nowhere Much", *NASHIK), ("Yeola", None, None)],
        ["market", "latitude", "longitude"],
        orient="row",
    ).with_columns(state=pl.lit("Maharashtra"), district=pl.lit("Nashik"))

    marked = with_rough_marked(stored, home.coordinates, home.cache)

    assert marked["rough_point"].to_list() == [False, True, True, True]


def test_a_market_is_not_put_on_a_small_namesake_as_if_known():
    markets = pl.DataFrame({"state": "Maharashtra", "district": "Nashik", "market": ["Pimpalgaon", "Lasalgaon"]})

    assert locate(markets)["rough_point"].to_list() == [True, False]


def test_a_pin_code_lies_among_its_offices_and_not_on_the_point_that_its_division_shares():
    assert pin_spot(423501) == (pytest.approx(20.49, abs=0.05), pytest.approx(74.02, abs=0.05), False)
    assert pin_spot(999999) is None


def test_most_markets_of_2026_have_a_known_point(real_data):
    files = pl.scan_parquet(real_data / "prices" / "national-2026-*.parquet")

    assert locate(files.select("state", "district", "market").unique().collect())["rough_point"].mean() < 0.12
