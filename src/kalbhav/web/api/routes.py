"""The API's routes. docs/api.md describes them."""

from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse

from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.quantity import Unit, size_and_offer
from kalbhav.advice.season import Holding
from kalbhav.answers import facts
from kalbhav.answers.advice import tell
from kalbhav.answers.catalog import Crop
from kalbhav.answers.documents import reason_documents
from kalbhav.answers.language.catalogs import LANGUAGES, SOURCE_LANGUAGE
from kalbhav.answers.whole_advice import advise_from_release
from kalbhav.release import overall_record, series_record
from kalbhav.release.folder import newest_quote
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON
from kalbhav.web.api import documents, models, overview, past_prices, season
from kalbhav.web.api.parameters import Paging, Selection, Shared, crop_named, market_named
from kalbhav.web.guards import LONGEST_SEARCH
from kalbhav.web.rendering import Refusal
from kalbhav.web.routes import broken

Page = Annotated[Paging, Depends()]
Series = Annotated[Selection, Depends()]
Words = Annotated[str | None, Query(max_length=LONGEST_SEARCH, description="Words to search for, in any script.")]

_router = APIRouter(prefix="/api/v1", responses={code: {"model": models.Problem} for code in (400, 404, 429, 503)})
_router.include_router(season.router)
_router.include_router(overview.router)


def add_api(app: FastAPI) -> None:
    app.include_router(_router)
    app.add_api_route("/healthz", health, response_model=models.Health, responses={503: {"model": models.Health}})
    app.add_route("/api/{rest:path}", _unknown, ["GET", "POST"], include_in_schema=False)
    for kind in (Refusal, KalbhavError):
        app.add_exception_handler(kind, _problem)


async def _unknown(request: Request) -> Response:
    raise HTTPException(404, "There is no such route. /openapi.json lists them, and all take GET.")


async def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, AdviceError):
        return JSONResponse({"detail": str(error)}, 400)
    refusal = error if isinstance(error, Refusal) else broken(request, error)
    return JSONResponse({"detail": str(refusal)}, refusal.status, refusal.headers)


async def health(context: Shared, response: Response) -> Any:
    """Whether forecasts are being served, and their age. It answers 503 only when there are none."""
    served, trouble = context.live.served, context.live.failing and "unreadable release"
    response.headers["cache-control"] = "no-store"
    if not served:
        response.status_code = 503
        return {"status": trouble or "no release", "release": None, "age_days": None}
    release = documents.release_info(served.catalog)
    age_days = (clock.today() - newest_quote(served.catalog.outlook)).days
    return {"status": trouble or ("stale" if release.stale else "ok"), "release": release, "age_days": age_days}


@_router.get("/markets", response_model=models.Paged[models.MarketInfo])
async def markets(
    request: Request,
    context: Shared,
    paging: Page,
    q: Words = None,
    state: str | None = None,
    district: str | None = None,
    commodity: str | None = None,
) -> Any:
    """The markets with a forecast, by key, or the best match first."""

    def job() -> Any:
        catalog = paging.served.catalog
        found = (
            paging.served.search.find(q).markets if q else sorted(catalog.markets.values(), key=lambda each: each.key)
        )
        if commodity:
            trading = {listing.market for listing in crop_named(paging.served, commodity).listings}
            found = [market for market in found if market in trading]
        for level, name in (("state", state), ("district", district)):
            named = getattr(paging.served.search, f"{level}s").whole(name or "")
            found = [market for market in found if not name or getattr(market, level) in named]
        return paging.page(found, documents.market_info)

    return await context.lookups.run(request, job)


@_router.get("/commodities", response_model=models.Paged[models.CommodityInfo])
async def commodities(
    request: Request, context: Shared, paging: Page, q: Words = None, market: str | None = None
) -> Any:
    """The commodities with a forecast, by key, or the best match first."""

    def describe(crop: Crop) -> dict[str, Any]:
        names = {code: language.crops.local(crop.name) for code, language in context.renderer.languages.items()}
        return {"key": crop.key, "name": crop.name, "local_names": names, "markets": len(crop.listings)}

    def job() -> Any:
        catalog = paging.served.catalog
        found = paging.served.search.find(q).crops if q else sorted(catalog.crops.values(), key=lambda each: each.key)
        if market:
            traded = {listing.crop for listing in market_named(paging.served, market).listings}
            found = [crop for crop in found if crop in traded]
        return paging.page(found, describe)

    return await context.lookups.run(request, job)


@_router.get("/prices", response_model=models.Paged[models.SeriesPrices])
async def prices(
    request: Request,
    context: Shared,
    series: Series,
    paging: Page,
    first_day: Annotated[date | None, Query(alias="from", description="By default 90 days before `to`.")] = None,
    last_day: Annotated[date | None, Query(alias="to", description="By default the newest.")] = None,
) -> Any:
    """Each series' cleaned modal prices: of the last 91 days, or of any days in the last ten years."""
    job = partial(past_prices.page, paging, series, first_day, last_day)
    return await context.lookups.run(request, job)


@_router.get("/forecasts", response_model=models.Paged[models.SeriesForecast])
async def forecasts(request: Request, context: Shared, series: Series, paging: Page) -> Any:
    """Each series' nine quantiles for each of 30 days."""
    describe = partial(documents.series_forecast, series.served.catalog.outlook)
    return await context.lookups.run(request, lambda: paging.page(series.listings(), describe))


@_router.get("/evidence", response_model=models.EvidenceAnswer)
async def evidence(
    request: Request,
    context: Shared,
    series: Series,
    paging: Page,
    h: Annotated[int, Query(ge=1, le=HORIZON)] = facts.A_WEEK,
    language: Annotated[str, Query(pattern=f"^({'|'.join(LANGUAGES)})$")] = SOURCE_LANGUAGE,
) -> Any:
    """The past cases behind one forecast, the heaviest first. A fallback has none."""

    def job() -> Any:
        listing = series.one()
        outlook = series.served.catalog.outlook
        cases = outlook.evidence(listing.row)
        about = {"series": documents.series_info(listing), "h": h, "shares": None, "levels": None}
        about["reasons"] = reason_documents(outlook, listing.row, context.renderer.languages[language])
        if cases is None:
            return about | paging.page([], dict)
        about |= documents.evidence_info(cases, listing, h)
        ranked = sorted(zip(cases.cases.tolist(), cases.weights.tolist(), strict=True), key=lambda pair: -pair[1])
        return about | paging.page(ranked, lambda pair: documents.case_info(cases.table[pair[0]], pair[1], h))

    return await context.lookups.run(request, job)


@dataclass
class _LotParameters:
    """The fields of `Lot`, which checks them."""

    quintals: Annotated[float | None, Query(description="Give this or `quantity`.")] = None
    quantity: Annotated[str | None, Query(description="As typed: `150 kg`, `8 crates of 25 kg`.")] = None
    kg_each: Annotated[float | None, Query(description="In one crate, bag or maund.")] = None
    storage: Storage | None = None
    fee: Annotated[float | None, Query(description="Rs a quintal a day.")] = None
    flat_fee: Annotated[float | None, Query(description="Rs a quintal, for a stay of any length.")] = None
    room_temperature: Annotated[float | None, Query(description="°C.")] = None
    age_days: int | None = None
    keeps_days: int | None = None
    loss_percent: Annotated[float | None, Query(description="A day in store.")] = None
    cash_by: date | None = None
    offer: Annotated[float | None, Query(description="Rs in hand, for a quintal or for `offer_per`.")] = None
    offer_per: Unit | None = None
    market_km: float | None = None
    radius_km: Annotated[float | None, Query(description="0 rules out travel.")] = None
    freight: Annotated[float | None, Query(description="Rs a quintal a km.")] = None
    commission_percent: float | None = None
    risk_percent: Annotated[float | None, Query(description="Of the lot's value, that a bad case may lose.")] = None
    fetches_premium: Annotated[bool, Query(description="Count what dearer markets usually pay more.")] = False

    def lot(self, state: str) -> Lot:
        given = asdict(self)
        quintals, quantity, offer, offer_per = map(given.pop, ("quintals", "quantity", "offer", "offer_per"))
        return Lot(**size_and_offer(quintals, quantity, offer, offer_per, state, given.pop("kg_each")), **given)


@_router.get("/advice", response_model=models.AdviceAnswer)
async def advice(
    request: Request,
    context: Shared,
    series: Series,
    lot: Annotated[_LotParameters, Depends()],
    language: Annotated[str, Query(pattern=f"^({'|'.join(LANGUAGES)})$")] = SOURCE_LANGUAGE,
    holding: Annotated[Holding | None, Depends(Holding)] = None,
) -> Any:
    """Sell or store, and where, for one lot. Gains are rupees against selling now."""

    def job() -> Any:
        catalog, listing = series.served.catalog, series.one()
        asked = listing.row, lot.lot(listing.market.state.name), holding or Holding()
        answer = advise_from_release(catalog.release, *asked, clock.today(), clock.now())
        told = tell(context.renderer.languages[language], answer, catalog.spellings)
        about = {"release": documents.release_info(catalog), "series": documents.series_info(listing)}
        headline = told.season.call if told.season and told.season.comes_first else told.headline
        return about | {"text": headline, "told": told, "advice": answer}

    return await context.advice.run(request, job)


@_router.get("/track-record", response_model=models.TrackRecord)
async def track_record(request: Request, context: Shared, series: Series, paging: Page) -> Any:
    """How the published forecasts fared overall and, if a series is named, each of its own, the newest first."""

    def job() -> Any:
        listing = None if series.is_empty else series.one()
        forecasts = series_record(context.home, listing.series_id)[::-1] if listing else []
        about = {"series": listing and documents.series_info(listing), "overall": overall_record(context.home)}
        return about | paging.page(forecasts, lambda past: asdict(past) | {"hit": past.hit})

    return await context.lookups.run(request, job)
