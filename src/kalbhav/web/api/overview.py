"""The API's route for state and national prices."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel, Field

from kalbhav.answers.facts import Direction
from kalbhav.answers.regional import all_regional, is_india, movers, regional_document
from kalbhav.regional import PAST_DAYS
from kalbhav.web.api import models
from kalbhav.web.api.parameters import Paging, Shared, crop_named

router = APIRouter()


class RegionalMove(BaseModel):
    change: float = Field(description="As a share of the price then.")
    direction: Direction
    markets_compared: int
    markets_agreeing: int = Field(description="Those that moved the same way by over 2%.")
    markets_opposing: int
    broad: bool = Field(description="Most of five or more markets agree, and by more than chance would give.")


class RegionalDay(BaseModel):
    h: int = Field(description="1 is the origin.")
    day: date
    quantiles: dict[str, float]


class RegionalPast(BaseModel):
    day: date
    price: float


class RegionalPrice(BaseModel):
    commodity_key: str
    commodity: str
    state: str | None = Field(description="Null for India.")
    markets: int
    states: int
    last_day: date
    price: float = Field(description="Wholesale, in Rs per quintal.")
    week: RegionalMove | None
    fortnight: RegionalMove | None
    moving: bool = Field(description="The week's move is broad, and 5% or more.")
    forecast: list[RegionalDay]
    history: list[RegionalPast]


@router.get("/overview", response_model=models.Paged[RegionalPrice])
async def overview(
    request: Request,
    context: Shared,
    paging: Annotated[Paging, Depends()],
    commodity: Annotated[str | None, Query(max_length=300, description="A commodity's key or whole name.")] = None,
    state: Annotated[str | None, Query(max_length=300, description="A state's name, or India.")] = None,
    moving: Annotated[Literal["up", "down"] | None, Query(description="Only broad moves, the largest first.")] = None,
    history_days: Annotated[int, Query(ge=0, le=PAST_DAYS)] = 30,
) -> Any:
    """One wholesale price for each crop in each state and in India, with its history and 30 days' quantiles."""
    served, keys = paging.served, [crop_named(paging.served, commodity).key] if commodity else []
    names: set[str | None] = {place.name for place in served.search.states.whole(state)} if state else set()
    if state and is_india(state):
        names = {None}
    if state and not names:
        raise HTTPException(404, f"There is no state {state!r} with a recent price. /api/v1/markets names them.")

    def answer() -> dict[str, Any]:
        chosen = all_regional(served.catalog.release.regional, keys, names)
        return paging.page(
            movers(chosen)[moving] if moving else chosen, lambda one: regional_document(one, history_days)
        )

    return await context.lookups.run(request, answer)
