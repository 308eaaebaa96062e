import numpy as np

from kalbhav.bench import Benchmark
from kalbhav.models.analog import Analog
from kalbhav.models.checked import checked_predict


def test_a_light_model_beats_chronos2_on_real_prices_and_its_ranges_hold(real_data):
    bench, model = Benchmark(real_data / "suites" / "karnataka-2023"), Analog(cases=60_000, networks=2)
    model.fit(bench.training_history())
    quantiles = [
        checked_predict(model, bench.history(origin), windows["series_id"].to_list()).quantiles
        for (origin,), windows in bench.window_table.group_by("origin", maintain_order=True)
    ]
    ours, theirs = (
        bench.score_table(forecasts, "model").filter(slice="all", h=30).row(0, named=True)
        for forecasts in (np.concatenate(quantiles), bench.shipped("chronos2"))
    )
    assert ours["wql"] < 0.93 * theirs["wql"]
    assert 0.77 < ours["cov_80"] < 0.83
