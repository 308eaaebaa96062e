"""What a forecaster answers. Each result shows a summary, and can be used as the frame of its figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from kalbhav.advice import Advice, as_document
from kalbhav.answers.credit import SIMULATED_NOTICE, credit
from kalbhav.answers.documents import explanation_document, reason_documents
from kalbhav.evidence import Evidence
from kalbhav.library import summaries
from kalbhav.library.display import Block, Folded, as_html, as_text
from kalbhav.library.prices import Prices
from kalbhav.outlook import Outlook
from kalbhav.season_outlook import SeasonOutlook


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    prices: Prices

    @abstractmethod
    def to_polars(self) -> pl.DataFrame: ...

    @abstractmethod
    def _summary(self) -> Iterator[Block]: ...

    def to_pandas(self) -> Any:
        return self.to_polars().to_pandas()

    @cached_property
    def table(self) -> Any:
        """In the library that the prices came in."""
        return self.prices.as_given(self.to_polars())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "table":
            raise AttributeError(f"A {type(self).__name__} has no attribute {name!r}")
        return getattr(self.table, name)

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.table)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return as_text(self._blocks()).lstrip()

    def _repr_html_(self) -> str:
        return str(as_html(self._blocks()))

    def _blocks(self) -> list[Block]:
        simulated = self.prices.history.simulated
        return [SIMULATED_NOTICE if simulated else None, *self._summary(), Folded("Sources", [credit(simulated)])]


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Result):
    """Its table is that of `kalbhav forecast --out`."""

    outlook: Outlook
    skipped: list[dict[str, Any]]  # the chosen series that have no forecast, each with its `reason`

    def to_polars(self) -> pl.DataFrame:
        return self.outlook.table()

    def _summary(self) -> Iterator[Block]:
        yield from summaries.forecasts(self.outlook)
        yield from summaries.skipped(self.skipped)


@dataclass(frozen=True, eq=False, repr=False)
class Season(Result):
    """Its table is that of `kalbhav season --out`."""

    outlook: SeasonOutlook
    skipped: list[dict[str, Any]]

    def to_polars(self) -> pl.DataFrame:
        return self.outlook.table()

    def _summary(self) -> Iterator[Block]:
        yield from summaries.season(self.outlook)
        yield from summaries.skipped(self.skipped)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """Its table has a row for each past case, the heaviest first, with its `weight` and its 30 `outcomes`."""

    outlook: Outlook
    row: int
    evidence: Evidence

    @property
    def reasons(self) -> list[dict[str, Any]]:
        return reason_documents(self.outlook, self.row, summaries.ENGLISH)

    def to_dict(self) -> dict[str, Any]:
        """As `kalbhav explain --json` gives it."""
        return explanation_document(self.outlook, self.row)

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(self.to_dict()["cases"], infer_schema_length=None).drop("move")

    def _summary(self) -> Iterator[Block]:
        yield from summaries.explanation(self.outlook, self.row, self.evidence)


@dataclass(frozen=True, eq=False, repr=False)
class LotAdvice(Result):
    """It has the fields of its `advice`, such as `action` and `plan`. Its table has a row for each plan weighed."""

    advice: Advice

    def to_dict(self) -> dict[str, Any]:
        """As `kalbhav advise --json` gives it."""
        return as_document(self.advice) | {"credit": credit(self.advice.simulated)}

    def to_polars(self) -> pl.DataFrame:
        plans = as_document([self.advice.now, *(plan for plan in self.advice.plans if plan != self.advice.now)])
        table = pl.DataFrame(plans, infer_schema_length=None, strict=False)
        return table.drop("costs", "receipt", "vehicles").unnest("outcome")

    def __getattr__(self, name: str) -> Any:
        return getattr(self.advice, name) if name in Advice.__dataclass_fields__ else super().__getattr__(name)

    def _summary(self) -> Iterator[Block]:
        yield from summaries.advice(self.advice)
