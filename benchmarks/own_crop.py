"""Print how much of the evidence in a home's forecasts is of the commodity asked about, and of its class.

Usage: python benchmarks/own_crop.py HOME
"""

import sys
from pathlib import Path

import numpy as np
from markdown_table import print_table

from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.models.analog.moments import quoted_around
from kalbhav.names.classes import commodity_class
from kalbhav.runtime.home import Home

POSSIBLE_CASES = 500


def main(home: Home) -> None:
    forecaster = Forecaster(home)
    history, outlook = forecaster.history, forecaster.current_release() or forecaster.outlook()
    possible = {name: int(quoted_around(history.panel(name).price).sum()) for name in history.commodities}
    table, rows = outlook.support.table, []
    crops = np.array([label[3] for label in table.labels])
    classes = np.array([commodity_class(crop) or "" for crop in crops])
    for crop, leaves in zip(outlook.series["commodity"], outlook.support.leaves, strict=True):
        cases, weights = table.weights(leaves)
        own_class, series = commodity_class(crop), table.series[cases]
        rows.append((crop, own_class, weights[crops[series] == crop].sum(), (classes[series] != own_class).any()))
    in_class = {name: sum(n for crop, n in possible.items() if commodity_class(crop) == name) for name in set(classes)}
    own = [share for crop, _, share, _ in rows if possible[crop] >= POSSIBLE_CASES]
    strays = [stray for _, name, _, stray in rows if in_class.get(name, 0) >= POSSIBLE_CASES]
    print_table(
        [
            "Series",
            "Of a commodity with enough",
            "Their weight on it",
            "With a case outside their class",
        ],
        [[f"{len(rows):,}", f"{len(own):,}", f"{np.mean(own):.1%}", f"{sum(strays):,} of {len(strays):,}"]],
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Home(Path(sys.argv[1])))
