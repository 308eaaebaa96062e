"""Writing an archive out as a benchmark in MandiBench's layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import count, islice, takewhile
from pathlib import Path

import polars as pl

from kalbhav.archive import Archive
from kalbhav.bench.benchmark import BUILT, Benchmark
from kalbhav.bench.catalog import MIN_OBS_RATIO, Inclusion, make_catalog, months_after
from kalbhav.bench.data_card import removal_steps, write_data_card
from kalbhav.bench.fev_tasks import write_fev_tasks
from kalbhav.bench.origins import fit_origins
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.bench.series_files import ARRIVALS_FILE, CATALOG_FILE, ID_PARTS, PRICES_FILE
from kalbhav.bench.splits import MANDIBENCH_HELDOUT, MANDIBENCH_ORIGINS, SPLITS_FILE, Splits
from kalbhav.names.classes import commodity_class
from kalbhav.names.spelling import plain_state
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note
from kalbhav.tables.writing import write_table

_VALUES = ("target", "cov_min_price", "cov_max_price", "n_grades", "arrivals_tonnes")


@dataclass(frozen=True)
class Recipe:
    """By default, MandiBench's: 11 monthly origins, as late as the prices allow, and its held-out states."""

    first_origin: date | None = None
    months: int | None = None
    origins: Sequence[date] = ()  # in place of monthly ones
    heldout_states: Sequence[str] | None = None
    inclusion: Inclusion = field(default_factory=Inclusion)
    fit_history: bool = False  # where no origin is given, ask for less history if most series have less


def build_benchmark(archive: Archive, out: Path, recipe: Recipe) -> None:
    """The folder appears whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise KalbhavError(f"{out} is not empty. Give a new folder, or delete that one.")
    history = archive.history(date.max)
    classes = {commodity: commodity_class(commodity) for commodity in history.commodities}
    labels = history.series.with_columns(
        pl.col(ID_PARTS).fill_null("NA"),
        cclass=pl.col("commodity").replace_strict(classes, return_dtype=pl.String),
    )
    end, heldout = archive.default_origin(), _heldout(recipe, labels["state"])
    origins, inclusion = _given_origins(recipe, end), recipe.inclusion

    note("Counting each series' trading days.")
    days = _rows(archive, labels, ())
    candidates = labels.filter("official", pl.col("cclass").is_not_null())
    if not origins:
        origins, history_months = fit_origins(days, end, recipe.months)
        if recipe.fit_history and history_months < inclusion.history_months:
            note(f"Most series are young, so --history-months is {history_months}, not {inclusion.history_months}.")
            inclusion = replace(inclusion, history_months=history_months)
    splits = Splits(origins, heldout_states=heldout, simulated=history.simulated)
    catalog = make_catalog(days, candidates, origins[0], inclusion)
    steps = removal_steps(archive.tally(), labels, days["series_id"].value_counts(), catalog)
    del days
    kept = catalog.filter("kept")
    if kept.is_empty():
        raise KalbhavError(
            f"None of the {len(catalog):,} food series has {inclusion.history_months} months of history before "
            f"{origins[0]} and a price on {MIN_OBS_RATIO:.0%} of its market's recent days. Import older prices, give "
            "a later --first-origin, or lower --history-months."
        )

    if kept["state"].is_in(splits.heldout_states).all():
        note("Warning: every series is of a held-out state, so models have nothing to train on. See --heldout none.")
    note(f"Writing {len(kept):,} of {len(catalog):,} series.")
    if out.exists():
        out.rmdir()
    with BUILT.writing(out, {}) as draft:
        write_table(catalog, draft / CATALOG_FILE)
        _write_series(_rows(archive, kept, _VALUES).sort("series_id", "ts"), kept, draft)
        (draft / SPLITS_FILE).write_text(splits.to_json(), encoding="utf-8")
        bench = Benchmark(draft)
        write_fev_tasks(bench, out.absolute())
        write_data_card(bench, out.absolute().name, catalog, inclusion, steps)


def _given_origins(recipe: Recipe, end: date) -> tuple[date, ...]:
    """Empty if the recipe names none. `end` is the day after the last price."""
    latest = end - timedelta(days=SCORED_DAYS)
    if recipe.origins and (recipe.first_origin or recipe.months):
        raise KalbhavError("Give either each --origin, or --first-origin and --months.")
    months = recipe.months or MANDIBENCH_ORIGINS
    first = recipe.first_origin or min(recipe.origins, default=None)
    if first is None:
        return ()
    if (late := max(recipe.origins, default=first)) > latest:
        raise KalbhavError(
            f"The prices end on {end - timedelta(days=1)}, so the origin {late} has no {SCORED_DAYS} days to score. "
            f"Give one no later than {latest}."
        )
    if recipe.origins:
        return tuple(sorted(set(recipe.origins)))
    monthly = (months_after(first, month) for month in count())
    origins = tuple(takewhile(lambda origin: origin <= latest, islice(monthly, months)))
    if len(origins) < months:
        note(f"The prices allow only {len(origins)} of the {months} monthly origins.")
    return origins


def _heldout(recipe: Recipe, states: pl.Series) -> tuple[str, ...]:
    if recipe.heldout_states is None:
        return MANDIBENCH_HELDOUT
    known = {plain_state(state): state for state in states.unique().sort()}
    for state in recipe.heldout_states:
        if plain_state(state) not in known:
            raise KalbhavError(f"The archive has no state {state!r}. Choose from {', '.join(known.values())}.")
    return tuple(sorted({known[plain_state(state)] for state in recipe.heldout_states}))


def _rows(archive: Archive, series: pl.DataFrame, values: Sequence[str]) -> pl.DataFrame:
    """The series' rows without their names, which would take several times the memory."""
    series_id = pl.col("series_id").cast(pl.String).cast(pl.Enum(series["series_id"]), strict=False)
    return archive.series().select(series_id, "ts", *values).drop_nulls("series_id").collect(engine="streaming")


def _write_series(rows: pl.DataFrame, kept: pl.DataFrame, root: Path) -> None:
    def label(name: str) -> pl.Expr:
        return pl.lit(kept[name]).gather(pl.col("series_id").to_physical()).alias(name)

    prices = rows.lazy().select(
        label("series_id"),
        "ts",
        "target",
        *map(label, (*ID_PARTS, "cclass")),
        pl.lit("NA").alias("grade"),
        pl.lit(None, pl.Int32).alias("district_lgd"),
        "cov_min_price",
        "cov_max_price",
        pl.col("n_grades").cast(pl.Int64),
    )
    write_table(prices, root / PRICES_FILE)
    if rows["arrivals_tonnes"].null_count() < len(rows):
        arrivals = rows.lazy().drop_nulls("arrivals_tonnes").select(label("series_id"), "ts", "arrivals_tonnes")
        write_table(arrivals, root / ARRIVALS_FILE)
