"""A second source's markets, predicted by models trained on official prices alone, as the paper's Table 2 does."""

from dataclasses import replace

import numpy as np
import polars as pl

from kalbhav.archive import Archive, history_from_quotes
from kalbhav.history import History
from kalbhav.models.rfnn.crops import Crop
from kalbhav.names.aliases import load_aliases
from kalbhav.places import locate
from kalbhav.quotes import OFFICIAL_SOURCES
from kalbhav.runtime.errors import KalbhavError


def split_sources(archive: Archive, name: str | None = None) -> tuple[History, History | None]:
    """The official prices, and apart from them those of the named source or of all outside Agmarknet, if any.

    The archive lets one source fill another's gaps, so where there are two, each is cleaned anew by itself.
    """
    whole = archive.history()
    sources = sorted(archive.summary()["rows_by_source"])
    second = [s for s in sources if (s.casefold() == name.casefold() if name else s not in OFFICIAL_SOURCES)]
    official = [source for source in sources if source in OFFICIAL_SOURCES and source not in second]
    if name and not second:
        raise KalbhavError(f"The archive has no source {name!r}. It has: {', '.join(sources)}.")
    if not official:
        raise KalbhavError("The study needs official prices besides the second source. Add some with `kalbhav import`.")
    if not second:
        return whole, None

    def history_of(wanted: list[str]) -> History:
        with archive.locked():
            quotes = archive.quotes().filter(pl.col("source").is_in(wanted)).collect()
        history = history_from_quotes(quotes, whole.origin, load_aliases(archive.home.aliases))
        return replace(history, series=locate(history.series, archive.home.coordinates))

    return history_of(official), history_of(second)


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
