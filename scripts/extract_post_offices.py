"""Write the tables that `kalbhav.places` ships from India Post's directory of offices: a point for each PIN code and
each postal district, and the offices that some market may be named after.

Usage: python scripts/extract_post_offices.py OFFICES.parquet PRICES.parquet...

Many of the directory's points are wrong, often because a clerk gave one point to a whole division. So a point is
believed only where the offices around it bear it out.
"""

import re
import sys
from importlib.resources import files
from itertools import chain, product

import polars as pl

from kalbhav.names.towns import plain, sound
from kalbhav.places.choosing import keys_of
from kalbhav.places.gazetteer import KM_PER_DEGREE, Gazetteer, state_key, table
from kalbhav.places.locating import NAME_COLUMNS

AXES = ("latitude", "longitude")
MOST_PINS_ON_A_POINT = 2
DISTRICT_KM = 150  # from its district's seat or middle
NAMESAKE_KM = 60  # a town further than this from a PIN code is not the one that its office is named after
SEAT_POPULATION = 50_000
PIN_KM = 12  # an office from the middle of its PIN code's, and half of a firm code's offices
NEXT_PINS_KM = 35  # a code with too few points, from the nearest of the codes numbered next to it
SUFFIX = re.compile(r"\s*(\(.*|\b[BSH]\.?O\b.*|\bG\.?P\.?O\b.*)")


def km_from(latitude: pl.Expr, longitude: pl.Expr) -> pl.Expr:
    east = (pl.col("longitude") - longitude) * latitude.radians().cos()
    return KM_PER_DEGREE * ((pl.col("latitude") - latitude) ** 2 + east**2).sqrt()


def km_from_middle(*group: str) -> pl.Expr:
    return km_from(*(pl.col(axis).median().over(group) for axis in AXES))


def keep_point(offices: pl.DataFrame, is_kept: pl.Expr) -> pl.DataFrame:
    return offices.with_columns(pl.when(is_kept).then(pl.col(axis)).alias(axis) for axis in AXES)


def plausible(offices: pl.DataFrame) -> pl.DataFrame:
    """Every office, with no point where that is outside its state, far from its district, or shared around."""
    cells = [(pl.col(axis) * 2).round().cast(pl.Int64, strict=False).alias(f"{axis}_cell") for axis in AXES]
    steps = pl.DataFrame(list(product((-1, 0, 1), repeat=2)), ["north", "east"], orient="row")
    in_state = table("towns.csv").select("state", *cells).join(steps, how="cross")
    in_state = in_state.select(
        "state", pl.col("latitude_cell") + pl.col("north"), pl.col("longitude_cell") + pl.col("east")
    )
    offices = offices.with_columns(cells).join(
        in_state.unique().with_columns(is_inside=True), on=in_state.columns, how="left", maintain_order="left"
    )
    offices = keep_point(offices, pl.col("is_inside"))
    # A whole district may be misplaced, so the large town of its name counts for more than its middle.
    seats = table("towns.csv").filter(pl.col("population") >= SEAT_POPULATION).sort("population")
    seats = seats.select("state", *AXES, district="town").unique(["state", "district"], keep="last")
    offices = offices.join(seats, ["state", "district"], "left", suffix="_seat", maintain_order="left")
    from_seat = km_from(pl.col("latitude_seat"), pl.col("longitude_seat"))
    offices = keep_point(offices, from_seat.fill_null(km_from_middle("state", "district")) <= DISTRICT_KM)

    # Where codes are small, several rightly share a point. Their other points tell.
    is_own = pl.col("pincode").n_unique().over(AXES) <= MOST_PINS_ON_A_POINT
    offices = offices.with_columns(is_own=is_own)
    offices = offices.with_columns(
        km=km_from(*(pl.col(axis).filter("is_own").median().over("pincode") for axis in AXES))
    )
    is_near = (pl.col("km").median().over(AXES) <= PIN_KM) & (pl.col("km").fill_null(0) <= PIN_KM)
    return keep_point(offices, pl.col("is_own") | is_near).drop("km")


def pin_points(offices: pl.DataFrame) -> pl.DataFrame:
    """The middle of each code's distinct points, where they agree with each other or with the next codes."""
    points = offices.drop_nulls(AXES).unique(["pincode", *AXES], maintain_order=True)
    pins = (
        points.with_columns(km=km_from_middle("pincode"))
        .group_by("pincode")
        .agg(pl.col(*AXES, "km").median(), pl.len())
        .sort("pincode")
    )
    to_next = pl.min_horizontal(km_from(*(pl.col(axis).shift(by) for axis in AXES)) for by in range(-8, 9) if by)
    is_firm = (pl.col("len") >= 3) & (pl.col("km") <= PIN_KM)
    is_borne_out = (to_next <= NEXT_PINS_KM) & (pl.col("km") <= NEXT_PINS_KM)
    return pins.filter(is_firm | is_borne_out).select("pincode", *AXES, "km", "len")


def office_points(offices: pl.DataFrame, pins: pl.DataFrame) -> pl.DataFrame:
    """An office keeps its own point near its code's middle. Otherwise it takes that middle, if the code is small."""
    joined = offices.join(pins, on="pincode", how="left", suffix="_pin", maintain_order="left")
    is_own = km_from(pl.col("latitude_pin"), pl.col("longitude_pin")) <= pl.max_horizontal(PIN_KM, 1.5 * pl.col("km"))
    is_middle = pl.col("km") <= pl.when(kind="BO").then(PIN_KM / 2).otherwise(PIN_KM)
    return joined.select(
        "state",
        "district",
        office=pl.col("name").map_elements(lambda name: SUFFIX.sub("", name).title(), pl.String),
        is_town=(pl.col("kind") != "BO").cast(pl.Int8),
        **{axis: pl.when(is_own).then(axis).when(is_middle).then(f"{axis}_pin").round(3) for axis in AXES},
    ).drop_nulls()


def pin_table(offices: pl.DataFrame, pins: pl.DataFrame, districts: pl.DataFrame) -> pl.DataFrame:
    """A code stands on the town that its office is named after, or else among its offices, or else on its district's
    middle. It is rough unless it has a town, or several offices close together."""
    codes = offices.sort("kind").unique("pincode", keep="last").select("pincode", "state", "district")
    codes = codes.join(pins, on="pincode", how="left").join(districts, ["state", "district"], "left", suffix="_else")
    codes = codes.with_columns(pl.coalesce(axis, f"{axis}_else") for axis in AXES)

    def key(name: str) -> pl.Expr:
        return pl.col(name).map_elements(lambda text: sound(plain(SUFFIX.sub("", text))), pl.String).alias("key")

    named = offices.filter(pl.col("kind") != "BO").select("pincode", "state", key("name"))
    towns = named.join(table("towns.csv").select("state", key("town"), *AXES), ["state", "key"]).drop("state", "key")
    towns = codes.join(towns, "pincode", suffix="_town").with_columns(off=km_from(*(pl.col(f"{a}_town") for a in AXES)))
    towns = towns.filter(pl.col("off") <= NAMESAKE_KM).sort("off").unique("pincode", keep="first")
    is_firm = (pl.col("len") >= 3) & (pl.col("km") <= PIN_KM)
    for firm, share, count in (
        towns.group_by(is_firm.fill_null(False)).agg((pl.col("off") <= 10).mean(), pl.len().alias("n")).rows()
    ):
        print(f"Of {count:,} {'firm' if firm else 'other'} PIN codes with a town, {share:.0%} were within 10 km of it.")

    codes = codes.join(towns.select("pincode", "off", *(f"{axis}_town" for axis in AXES)), "pincode", "left")
    points = (pl.coalesce(f"{axis}_town", axis).round(2).alias(axis) for axis in AXES)
    rough = ~(pl.col("off").is_not_null() | is_firm).fill_null(False)
    return codes.select("pincode", *points, rough=rough.cast(pl.Int8)).drop_nulls().sort("pincode")


def consulted(offices: pl.DataFrame, districts: pl.DataFrame, markets: pl.DataFrame) -> pl.DataFrame:
    """The offices that the placing of these markets can come upon."""
    kept = []
    for (state,), named in markets.group_by(pl.col("state").map_elements(state_key, pl.String)):
        here = offices.filter(state=state)
        towns, seats = (table(name).filter(state=state) for name in ("towns.csv", "district_seats.csv"))
        gazetteer = Gazetteer(towns, seats, here, districts.filter(state=state))
        found = set()
        for state_label, district, market in named.iter_rows():
            area = gazetteer.area(district or "")
            for key in set(keys_of(state_label, market)):
                alike = chain(*gazetteer.offices_named(key, area), gazetteer.offices_like(key, area))
                found |= {(office.name, office.latitude, office.longitude) for office in alike}
        kept.append(here.filter(pl.Series([row in found for row in here.select("office", *AXES).rows()], dtype=bool)))
    return pl.concat(kept).unique().sort(pl.all())


def main(directory: str, *prices: str) -> None:
    offices = pl.read_parquet(directory).filter(pl.col("state") != "Unknown", pl.col("district") != "Na")
    offices = plausible(offices.with_columns(pl.col("state").replace({s: state_key(s) for s in set(offices["state"])})))
    pins = pin_points(offices)
    districts = offices.group_by("state", "district").agg(pl.col(AXES).median().round(2)).drop_nulls().sort(pl.all())
    markets = pl.concat(pl.scan_parquet(path).select(NAME_COLUMNS).unique() for path in prices).unique().collect()
    tables = {
        "pin_codes.csv": pin_table(offices, pins, districts),
        "post_districts.csv": districts,
        "post_offices.csv": consulted(office_points(offices, pins), districts, markets),
    }
    for name, rows in tables.items():
        rows.write_csv(str(files("kalbhav.places") / "data" / name))
        print(f"{name}: {len(rows):,} rows")


if __name__ == "__main__":
    main(*sys.argv[1:])
