"""Fit once, then ask as often as you like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Self

import polars as pl

from kalbhav.answers.documents import LABELS, skipped_series
from kalbhav.answers.season import unjudged_series
from kalbhav.forecasting.choosing import nothing_to_forecast
from kalbhav.forecasting.outlooks import can_forecast
from kalbhav.forecasting.reasons import with_reasons
from kalbhav.forecasting.season import joined, make_season, storable
from kalbhav.history import VALUE_COLUMNS
from kalbhav.library import saving
from kalbhav.library.advising import advise_lot
from kalbhav.library.choices import choose
from kalbhav.library.fitted import Fitted
from kalbhav.library.prices import Names, Prices, read_prices
from kalbhav.library.results import Explanation, Forecast, LotAdvice, Season
from kalbhav.models import DEFAULT_MODEL
from kalbhav.names.lookup import most_traded
from kalbhav.names.staples import STAPLES
from kalbhav.outlook import why_skipped
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note
from kalbhav.sources.options import speaking_python


class Forecaster:
    """`model` is a name, with its `settings`, or any object that has `predict(history, series)`.

    Frames come back in Polars if the prices came in it, and otherwise in pandas.
    """

    @speaking_python()
    def __init__(self, model: Any = DEFAULT_MODEL, settings: dict[str, Any] | None = None) -> None:
        self._choice, self._settings = choose(model, settings), settings
        self._fitted: Fitted | None = None

    @speaking_python()
    def fit(
        self,
        data: Any,
        *,
        origin: date | str | None = None,
        state: str | None = None,
        market: str | None = None,
        commodity: str | None = None,
        **reading: Any,
    ) -> Self:
        """Clean the prices in a frame, a pandas Series, a file or a home folder, and learn from those before `origin`.

        A home gives the model that its commands use. The names stand in for columns that the data lacks, and the other
        keywords, such as `unit="kg"`, are those of `read_quotes`.
        """
        prices = read_prices(data, origin, state, market, commodity, **reading)
        prices.find()  # which refuses an origin with no prices before it
        self._fitted = Fitted.of(self._choice, self._settings, prices)
        return self

    @speaking_python()
    def update(
        self,
        data: Any,
        *,
        origin: date | str | None = None,
        state: str | None = None,
        market: str | None = None,
        commodity: str | None = None,
        **reading: Any,
    ) -> Self:
        """Forecast these prices from now on, with no training. Give old and new together, and `fit`'s keywords."""
        self._fitted = replace(self._ready, prices=read_prices(data, origin, state, market, commodity, **reading))
        return self

    @property
    def origin(self) -> date:
        """The first forecast day."""
        return self._ready.history.origin

    @property
    def series(self) -> Any:
        """A frame with each series' id, names, place and first day."""
        return self._ready.prices.as_given(self._ready.history.series)

    @property
    def history(self) -> Any:
        """A frame of the cleaned prices before the origin, a row for each series and day. `target` is the price."""
        history = self._ready.history
        rows = history.rows().with_columns(pl.col(VALUE_COLUMNS).cast(pl.Float64).round_sig_figs(7))
        named = rows.join(history.series.select(LABELS), on="series_id", maintain_order="left")
        return self._ready.prices.as_given(named.with_columns(simulated=pl.lit(history.simulated)))

    @speaking_python()
    def predict(
        self, market: Names = None, commodity: Names = None, *, state: Names = None, variety: str | None = None
    ) -> Forecast:
        """Nine quantiles for each of the next 30 days. Give names or lists of them, or none for all series."""
        fitted = self._ready
        wanted = fitted.find(market, commodity, state, variety)
        outlook = fitted.outlook(_forecastable(fitted.prices, wanted))
        return Forecast(fitted.prices, outlook, skipped_series(outlook, wanted))

    @speaking_python()
    def season(
        self, market: Names = None, commodity: Names = None, *, state: Names = None, variety: str | None = None
    ) -> Season:
        """Nine quantiles for each of the next 26 weeks, for the crops that are stored."""
        fitted = self._ready
        wanted = storable(fitted.find(market, commodity, state, variety))
        if wanted.is_empty():
            raise KalbhavError(
                f"None of the chosen series is of a crop that is stored for months: {', '.join(STAPLES)}. "
                "predict gives any crop's next 30 days."
            )
        ids = wanted["series_id"].to_list()
        season = make_season(fitted.history, ids)
        if not season.series.is_empty():
            season = joined(season, fitted.outlook(season.series["series_id"].to_list()))
        return Season(fitted.prices, season, unjudged_series(season, wanted, fitted.history.active(ids)))

    @speaking_python()
    def explain(
        self,
        market: str | None = None,
        commodity: str | None = None,
        *,
        state: str | None = None,
        variety: str | None = None,
    ) -> Explanation:
        """The reasons and the past cases behind one forecast: that of the variety traded most lately."""
        fitted = self._ready
        outlook = fitted.outlook(_forecastable(fitted.prices, self._one(market, commodity, state, variety)))
        row = outlook.series["series_id"].to_list().index(most_traded(outlook.series))
        if (evidence := outlook.evidence(row)) is None:
            raise KalbhavError(
                "This forecast is a fallback, and rests on no cases. Fit on more history for one that does."
                if outlook.support
                else f'{fitted.name} has no cases to show. Forecaster("{DEFAULT_MODEL}") has.'
            )
        return Explanation(fitted.prices, with_reasons(outlook, fitted.model, fitted.history), row, evidence)

    @speaking_python()
    def advise(
        self,
        market: str | None = None,
        commodity: str | None = None,
        quintals: float | None = None,
        *,
        state: str | None = None,
        variety: str | None = None,
        **lot: Any,
    ) -> LotAdvice:
        """Whether to sell a lot now, store it, or take it to another market.

        The other keywords are the options of `kalbhav advise`, such as `quantity="8 crates"`, `storage="cold"` or
        `cash_by="2026-05-01"`. `candidates` lists other markets, or maps them to km. `today` is by default India's.
        """
        own = self._one(market, commodity, state, variety)
        return LotAdvice(self._ready.prices, advise_lot(self._ready, own, {"quintals": quintals, **lot}))

    def save(self, folder: str | Path) -> None:
        """Write the model and its cleaned prices into a folder, as data. An earlier save there is replaced."""
        saving.save(self._ready, self._choice, self._settings, Path(folder).expanduser().resolve())

    @classmethod
    def load(cls, folder: str | Path, model: Any = None) -> Self:
        """A model of your own must be given again. One without `save` and `load` is fitted again on the same days."""
        forecaster = cls.__new__(cls)
        loaded = saving.load(Path(folder).expanduser().resolve(), model)
        forecaster._choice, forecaster._settings, forecaster._fitted = loaded
        return forecaster

    def __repr__(self) -> str:
        if self._fitted is None:
            return f"<Forecaster {self._choice.name}, not fitted>"
        history = self._fitted.history
        series = f"{len(history.series):,} {'SIMULATED ' * history.simulated}series"
        return f"<Forecaster {self._choice.name}: {series}, to forecast from {history.origin}>"

    @property
    def _ready(self) -> Fitted:
        if self._fitted is None:
            raise KalbhavError("This forecaster has no prices yet. Call fit(data) first.")
        return self._fitted

    def _one(self, market: Names, commodity: Names, state: Names, variety: str | None) -> pl.DataFrame:
        """The varieties of one commodity at one market."""
        found = self._ready.find(market, commodity, state, variety)
        for kind in ("market", "commodity"):
            if found[f"{kind}_key"].n_unique() > 1:
                raise KalbhavError(f'Choose one {kind}, as in {kind}="{found[kind][0]}".')
        return found


@speaking_python()
def forecast(
    frame: Any,
    *,
    origin: date | str | None = None,
    model: Any = DEFAULT_MODEL,
    settings: dict[str, Any] | None = None,
    market: Names = None,
    commodity: Names = None,
    state: Names = None,
    variety: str | None = None,
    unit: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Sequence[str] | None = None,
    date_order: str | None = None,
    trust_prices: bool = False,
    **reading: Any,
) -> Any:
    """`Forecaster(model, settings).fit(frame).predict()` in one call, as a plain frame of the same library.

    It has the columns of `kalbhav forecast --out`. The names choose which series are forecast, and all of them are
    learnt from; a name also stands in for a column that the frame lacks. The other keywords are those of `read_quotes`.
    """
    reading |= {"unit": unit, "columns": columns, "ignore": ignore, "date_order": date_order}
    prices = read_prices(frame, origin, state, market, commodity, trust_prices=trust_prices, **reading)
    wanted = _forecastable(prices, prices.find(market, commodity, state, variety))
    outlook = Fitted.of(choose(model, settings), settings, prices).outlook(wanted)
    if skipped := len(wanted) - len(outlook.series):
        note(f"Skipped {skipped:,} series: {why_skipped(outlook.origin)}.")
    return prices.as_given(outlook.table())


def _forecastable(prices: Prices, wanted: pl.DataFrame) -> list[str]:
    """Their ids, if any of them can be forecast."""
    ids = wanted["series_id"].to_list()
    if not can_forecast(prices.history, ids):
        raise nothing_to_forecast(prices.history.origin)
    return ids
