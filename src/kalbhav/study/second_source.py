"""A second source's markets, predicted by models trained on official prices alone, as the paper's Table 2 does."""

import numpy as np

from kalbhav.study.crops import Crop


def beside_twin(market: Crop, twin: Crop, strict: bool) -> Crop:
    """Fill one market of a second source from its filled official twin: the same market, or the nearest.

    A gap takes the twin's price times the usual ratio between the two: over all days, or strictly over the
    days so far. Volumes are the twin's, on which the models were trained.
    """
    quoted = market.quoted[:, : twin.price.shape[1]]
    gaps = np.log(quoted / twin.price)
    sums, counts = np.nancumsum(gaps, axis=1), np.cumsum(~np.isnan(gaps), axis=1)
    usual = sums / np.maximum(counts, 1)
    price = np.where(np.isnan(quoted), twin.price * np.exp(usual if strict else usual[:, -1:]), quoted)
    return Crop(market.markets, twin.first_day, quoted, price, twin.volume)
