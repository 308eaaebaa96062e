"""One scorer of `peers.py`, timed in this process from the files to the WQL at each horizon.

Usage: python benchmarks/peers_scorers.py kalbhav|fev FOLDER
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from peers_entrants import Meter

Scorer = Callable[[Path, Path], dict[int, float]]


def kalbhav_scorer() -> Scorer:
    from kalbhav.bench import Benchmark

    def score(suite: Path, forecasts: Path) -> dict[int, float]:
        bench = Benchmark(suite)
        return dict(bench.score_table(bench.read(forecasts), "model").filter(slice="all")["h", "wql"].rows())

    return score


def fev_scorer() -> Scorer:
    import datasets
    import fev
    import pandas as pd

    datasets.disable_progress_bars()

    def score(suite: Path, forecasts: Path) -> dict[int, float]:
        by_horizon = defaultdict(list)
        for task in fev.Benchmark.from_yaml(suite / "tasks.json").tasks:
            origin = (pd.Timestamp(task.initial_cutoff) + pd.Timedelta(days=1)).date()
            # In the order of the series' ids, which is fev's too.
            rows = pd.read_parquet(forecasts / f"{origin}.parquet", filters=[("h", "<=", task.horizon)])
            levels = {str(q): rows[f"q{q}"].to_numpy().reshape(-1, task.horizon) for q in task.quantile_levels}
            predictions = datasets.Dataset.from_dict({"predictions": levels["0.5"], **levels})
            task.load_full_dataset(num_proc=1)  # a pool of processes is slower on datasets this small
            by_horizon[task.horizon].append(task.evaluation_summary([predictions], "model")["WQL"])
        return {horizon: mean(scores) for horizon, scores in by_horizon.items()}

    return score


def main(name: str, folder: Path) -> None:
    score = {"kalbhav": kalbhav_scorer, "fev": fev_scorer}[name]()
    meter = Meter()
    with meter.timing("scoring"):
        wql = score(folder / "suite", folder / "submission")
    meter.save(folder / f"{name}.json", name, wql=wql)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
