"""Run by fev's own Python: print its WQL on each task of a benchmark, for a run's forecasts."""

import json
import sys
from pathlib import Path

import fev
import pandas as pd

root, run = map(Path, sys.argv[1:])
scores = []
for task in fev.Benchmark.from_yaml(root / "tasks.json").tasks:
    origin = (pd.Timestamp(task.initial_cutoff) + pd.Timedelta(days=1)).date()
    rows = pd.read_parquet(run / f"{origin}.parquet").query("h <= @task.horizon").sort_values("h")
    past, _ = task.get_window(0, num_proc=1).get_input_data()
    predictions = [
        {"predictions": list(own["q0.5"]), **{str(level): list(own[f"q{level}"]) for level in task.quantile_levels}}
        for own in (rows[rows["series_id"] == series_id] for series_id in past["series_id"])
    ]
    scores.append({"h": task.horizon, "wql": task.evaluation_summary([predictions], "ours")["WQL"]})
print(json.dumps(scores))
