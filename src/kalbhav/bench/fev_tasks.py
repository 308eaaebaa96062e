"""`tasks.json` for fev. It needs gapless days and scores every series it is given, so each origin gets a dataset."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kalbhav.bench.benchmark import Benchmark
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.runtime.horizon import QUANTILES

_DATASETS_FOLDER = "fev"


def write_fev_tasks(bench: Benchmark, final_root: Path) -> None:
    """Write into the benchmark's folder, which will lie at `final_root`: fev finds a dataset by its whole path."""
    (bench.root / _DATASETS_FOLDER).mkdir()
    origins = bench.window_table.partition_by("origin", maintain_order=True)
    tasks = []
    for windows, prices in zip(origins, bench.prices_by_origin(-CONTEXT_DAYS, SCORED_DAYS), strict=True):
        origin = windows["origin"][0]
        file = f"{_DATASETS_FOLDER}/{origin}.parquet"
        pq.write_table(_dataset(windows["series_id"].to_list(), origin, prices), bench.root / file, compression="zstd")
        tasks += [
            {
                "task_name": f"{origin}_h{horizon}",
                "dataset_path": (final_root / file).as_posix(),
                "id_column": "series_id",
                "timestamp_column": "ts",
                "target": "target",
                "initial_cutoff": str(origin - timedelta(days=1)),
                "horizon": horizon,
                "seasonality": bench.splits.season_length,
                "eval_metric": "WQL",
                "quantile_levels": list(QUANTILES),
            }
            for horizon in bench.splits.horizons
        ]
    (bench.root / "tasks.json").write_text(json.dumps({"tasks": tasks}, indent=1), encoding="utf-8")


def _dataset(series_ids: list[str], origin: date, prices: np.ndarray) -> pa.Table:
    days = (np.datetime64(origin, "D") + np.arange(-CONTEXT_DAYS, SCORED_DAYS)).astype("datetime64[ms]")
    offsets = np.arange(len(prices) + 1, dtype=np.int32) * len(days)
    return pa.table(
        {
            "series_id": series_ids,
            "ts": pa.ListArray.from_arrays(offsets, np.tile(days, len(prices))),
            "target": pa.ListArray.from_arrays(offsets, prices.ravel()),
        }
    )
