"""What a release holds beside the daily forecasts. Those can go out without any of it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from kalbhav.forecasting.regional import make_regional
from kalbhav.forecasting.season import make_season
from kalbhav.history import History
from kalbhav.outlook import Outlook
from kalbhav.runtime.home import Home
from kalbhav.sources.support_prices import load_support_prices


def release_extras(
    home: Home,
    outlook: Outlook,
    history: History | None,
    attempt: Callable[[str], AbstractContextManager[Any]] = nullcontext,
) -> dict[str, Any]:
    """Keywords for `write_release`. Each part is made within `attempt`, which may report its failure and go on."""
    extras: dict[str, Any] = {"history": history}
    with attempt("The added support prices were left out"):
        extras["support_prices"] = load_support_prices(home.support_prices)
    if history:
        with attempt("The season's outlook was left out"):
            extras["season"] = make_season(history, daily=outlook)
        with attempt("The state and national prices were left out"):
            extras["regional"] = make_regional(history, outlook.series["series_id"].to_list(), outlook.quantiles)
    return extras
