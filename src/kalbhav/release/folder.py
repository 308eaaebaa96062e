"""A release on disk: an immutable folder that names the case table it shares with other releases."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.evidence import CaseTable, Support
from kalbhav.history import History
from kalbhav.outlook import Outlook
from kalbhav.places.remembered import with_rough_marked
from kalbhav.regional import RegionalPrices
from kalbhav.release.past import PastPrices, read_past, write_past
from kalbhav.release.regional import read_regional, write_regional
from kalbhav.release.season import read_season, write_season
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import Format, discard
from kalbhav.season_outlook import SeasonOutlook
from kalbhav.sources.support_prices import SupportPrice, SupportPrices

RELEASE = Format("release", 1, "Run `kalbhav daily --no-fetch` to publish a new one.")
_ARRAYS = ("quantiles", "chance_of_rise", "recent_prices", "recent_arrivals")
_IMPUTED = "imputed.parquet"


@dataclass(frozen=True, eq=False)
class Release:
    id: str
    folder: Path
    outlook: Outlook
    redirects: dict[str, str]  # the key that each merged market or series now goes by
    past: PastPrices | None = None
    support_prices: SupportPrices = field(default_factory=SupportPrices)
    season: SeasonOutlook | None = None
    regional: RegionalPrices | None = None

    def imputed_prices(self) -> pl.DataFrame | None:
        """The prices that the model filled in, if it does that. They were never quoted."""
        path = self.folder / _IMPUTED
        return pl.read_parquet(path, glob=False) if path.exists() else None


def case_tables(home: Home) -> Path:
    return home.releases / "cases"


def case_table_of(home: Home, folder: Path) -> Path | None:
    name = RELEASE.read(folder, verify=False)["case_table"]
    return case_tables(home) / name if name else None


def release_folders(home: Home) -> list[Path]:
    return sorted(home.releases.glob("????-??-??-*"))


def unpublished_mark(home: Home, release_id: str) -> Path:
    """It stands from before a release is written until it is live, and lets pruning delete one that never was."""
    return home.releases / f"unpublished-{release_id}"


def newest_quote(outlook: Outlook) -> date:
    """The day of the newest quote behind the forecasts, an official one if there is any."""
    official = outlook.series.filter("official")
    return (official if len(official) else outlook.series).select(pl.col("last_day").max()).item()


def write_release(
    home: Home,
    outlook: Outlook,
    redirects: Mapping[str, str],
    imputed: pl.DataFrame | None = None,
    made_from: str | None = None,
    *,
    history: History | None = None,
    support_prices: SupportPrices | None = None,
    season: SeasonOutlook | None = None,
    regional: RegionalPrices | None = None,
) -> str:
    """Store a release without making it live, and return its id. `history` is the outlook's, and gives past prices."""
    release_id = f"{outlook.origin}-{uuid.uuid4().hex[:8]}"
    arrays = {name: np.asarray(getattr(outlook, name), np.float32) for name in _ARRAYS}
    if outlook.earlier_prices is not None:
        arrays["earlier_prices"] = outlook.earlier_prices
    if support := outlook.support:
        _store_once(support.table, case_tables(home) / support.table.fingerprint)
        levels, level_rows = _distinct_rows(support.levels)
        arrays |= {"leaves": support.leaves, "last_price": support.last_price}
        arrays |= {"levels": levels, "level_rows": level_rows}
    details = {
        "origin": outlook.origin.isoformat(),
        "model": outlook.model,
        "evidence_model": outlook.evidence_model,
        "case_share": outlook.case_share,
        "simulated": outlook.simulated,
        "starter": outlook.starter,
        "case_table": support.table.fingerprint if support else None,
        "made_from": made_from,
        "added_support_prices": support_prices.added if support_prices else [],
    }
    home.releases.mkdir(parents=True, exist_ok=True)
    unpublished_mark(home, release_id).touch()
    with RELEASE.writing(home.releases / release_id, details) as draft:
        for name, array in arrays.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        outlook.series.write_parquet(draft / "series.parquet")
        (draft / "redirects.json").write_text(json.dumps(dict(redirects)), encoding="utf-8")
        if imputed is not None:
            imputed.with_columns(imputed=True).write_parquet(draft / _IMPUTED)
        if history:
            write_past(draft, outlook, history)
        if season:
            write_season(draft, season)
        if regional:
            write_regional(draft, regional)
    return release_id


def read_release(home: Home, release_id: str) -> Release:
    """Check the files, and map the arrays from disk."""
    folder = home.releases / release_id
    details = RELEASE.read(folder)

    def mapped(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    support = None
    if details["case_table"]:
        table = CaseTable.load(case_tables(home) / details["case_table"])
        levels, level_rows = mapped("levels"), mapped("level_rows")
        levels = levels if len(levels) == len(level_rows) else levels[level_rows]
        support = Support(table, mapped("leaves"), levels, mapped("last_price"))
    outlook = Outlook(
        origin=date.fromisoformat(details["origin"]),
        model=details["model"],
        simulated=details["simulated"],
        series=with_rough_marked(pl.read_parquet(folder / "series.parquet", glob=False), home.coordinates, home.cache),
        support=support,
        evidence_model=details["evidence_model"],
        case_share=details.get("case_share", 1.0),
        starter=details.get("starter", False),
        earlier_prices=mapped("earlier_prices") if (folder / "earlier_prices.npy").exists() else None,
        **{name: mapped(name) for name in _ARRAYS},
    )
    redirects = json.loads((folder / "redirects.json").read_bytes())
    support_prices = SupportPrices(SupportPrice(*row) for row in details.get("added_support_prices", ()))
    season, regional = read_season(folder, outlook), read_regional(folder, outlook.origin)
    return Release(release_id, folder, outlook, redirects, read_past(folder), support_prices, season, regional)


def _store_once(table: CaseTable, folder: Path) -> None:
    try:
        CaseTable.load(folder)
    except KalbhavError:
        # Absent or damaged. The name stands for the contents, so a fresh copy also mends older releases.
        discard(folder)
        table.save(folder)


def _distinct_rows(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows in order of first use, and which of them each row is. Many series share their levels."""
    seen: dict[bytes, int] = {}
    rows = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in array], np.int32)
    return array[np.unique(rows, return_index=True)[1]], rows
