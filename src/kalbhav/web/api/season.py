"""The API's route for the season's outlook."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from kalbhav.answers import yardsticks
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.answers.season import Lack, weeks_document, what_lacks, years_document
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.web.api import documents, models
from kalbhav.web.api.parameters import Paging, Selection, Shared

router = APIRouter()


class SeasonWeek(BaseModel):
    week: int = Field(description="1 is the seven days from the origin. A week's price is the median of its days.")
    day: date = Field(description="Its first.")
    quantiles: dict[str, float]


class PastYear(BaseModel):
    year: int
    path: list[float] = Field(description="Each week's price as a multiple of that just before this date in the year.")


class PastYears(BaseModel):
    from_record: bool = Field(description="They are kalbhav's shipped record, as the archive has under three years.")
    level_to_usual: float | None = Field(description="The crop's price over its usual one at this time of year.")
    years: list[PastYear]


class SeriesSeason(models.SeriesInfo):
    support_price: yardsticks.Floor | None
    last_year: yardsticks.LastYear | None
    weeks: list[SeasonWeek] = Field(description="26, or none.")
    past_years: PastYears | None
    lacks: Lack | None = Field(description="Why there are no weeks.")


@router.get("/season", response_model=models.Paged[SeriesSeason])
async def season(
    request: Request, context: Shared, series: Annotated[Selection, Depends()], paging: Annotated[Paging, Depends()]
) -> Any:
    """Each series' support price and last year's price and, for a stored crop, nine quantiles for each of 26 weeks."""
    catalog = series.served.catalog
    return await context.lookups.run(request, lambda: paging.page(series.listings(), lambda one: _season(catalog, one)))


def _season(catalog: Catalog, listing: Listing) -> dict[str, Any]:
    floor, last_year = yardsticks.support_price(catalog, listing), yardsticks.last_year(catalog, listing)
    about = documents.series_info(listing) | {"support_price": floor, "last_year": last_year}
    outlook = catalog.release.season
    if not outlook or (row := outlook.row(listing.series_id)) is None:
        return about | {"weeks": [], "past_years": None, "lacks": what_lacks(outlook, listing.crop.name)}
    weeks = [
        {"week": one["week"], "day": one["ts"], "quantiles": dict(zip(QUANTILE_COLUMNS, one["quantiles"], strict=True))}
        for one in weeks_document(outlook, row)
    ]
    return about | {"weeks": weeks, "past_years": years_document(outlook.past_years(row)), "lacks": None}
