"""The documents that the API returns. Prices are Rs per quintal, unless `price_per` says otherwise."""

from datetime import date
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from kalbhav.advice.results import Advice
from kalbhav.answers.advice import Told
from kalbhav.answers.caveats import Caveat
from kalbhav.answers.facts import Direction
from kalbhav.answers.why import Kinship, Move
from kalbhav.evidence.reasons import ReasonCode
from kalbhav.names.price_units import Unit
from kalbhav.release import Score

Item = TypeVar("Item")


class ReleaseInfo(BaseModel):
    id: str
    origin: date = Field(description="The first forecast day.")
    model: str
    evidence_model: str | None = Field(description="Whose cases the evidence and the advice rest on.")
    case_share: float = Field(description="How much of the forecast those cases make, from 0 to 1.")
    starter: bool = Field(description="The model is the shipped one, which learnt from other prices than these.")
    simulated: bool = Field(description="The prices are invented.")
    stale: bool = Field(description="The forecasts no longer reach four weeks from today.")
    credit: str


class Answer(BaseModel):
    release: ReleaseInfo


class Paged(Answer, Generic[Item]):
    total: int
    next_offset: int | None
    items: list[Item]


class MarketInfo(BaseModel):
    key: str
    name: str
    state: str
    district: str | None
    latitude: float | None
    longitude: float | None
    retail: bool
    official: bool = Field(description="False for a market known only from quotes gathered outside Agmarknet.")
    commodities: list[str] = Field(description="Their keys.")


class CommodityInfo(BaseModel):
    key: str
    name: str
    local_names: dict[str, str]
    markets: int


class SeriesInfo(BaseModel):
    series_id: str
    market_key: str
    commodity_key: str
    state: str
    market: str
    commodity: str
    variety: str | None
    most_traded: bool = Field(description="Among this commodity's varieties in this market.")
    retail: bool
    method: str = Field(description="`model`, `fallback` (the last price with a plain spread) or `estimate`.")
    similar_series: list[str] = Field(description="The series that an estimate rests on.")
    last_price: float = Field(description="For an estimate, the estimated price.")
    last_day: date
    price_per: Unit = Field(description="What its prices are for.")
    caveats: list[Caveat] = Field(description="The warnings that the pages give it.")


class Price(BaseModel):
    day: date
    price: float
    arrivals_tonnes: float | None


class SeriesPrices(SeriesInfo):
    prices: list[Price] = Field(description="The trading days among those asked for.")


class ForecastDay(BaseModel):
    h: int = Field(description="1 is the origin.")
    day: date
    quantiles: dict[str, float]
    chance_of_rise: float
    direction: Direction


class SeriesForecast(SeriesInfo):
    days: list[ForecastDay]


class CaseInfo(BaseModel):
    weight: float
    series_id: str
    state: str
    market: str
    commodity: str
    variety: str | None
    origin: date
    last_price: float
    prices_before: list[float | None] = Field(description="The 14 days before its origin; null is no trade.")
    prices_after: list[float | None] = Field(description="The 30 days from its origin.")
    price_per: Unit
    last_day: date | None = Field(description="Of its last price; null if that is before those 14 days.")
    move: Move | None = Field(description="To its price on day `h`, or on the nearest day within three.")


class ReasonInfo(BaseModel):
    code: ReasonCode
    text: str = Field(description="The fact, in the language asked for.")
    effect: float = Field(description="By what share it moves the median.")
    change: float = Field(description="By what share the thing has moved, or lies above its usual.")
    years: int | None = Field(description="For a season: in how many of `of_years` it went that way.")
    of_years: int | None


class EvidenceAnswer(Paged[CaseInfo]):
    series: SeriesInfo
    reasons: list[ReasonInfo] = Field(
        description="Up to three. Those that back a rise or a fall come first, then the strongest."
    )
    h: int
    shares: dict[Direction, float] | None = Field(
        description="The cases' calibrated weight on day `h` above, at and below the last price."
    )
    tenths: dict[Direction, int] | None = Field(
        None, description="The same as the pages count it: steady is within 2%."
    )
    verdict: Direction | None = Field(None, description="The way that the cases clearly went, if they did.")
    crops: dict[Kinship, float] | None = Field(
        None, description="The weight on this commodity, its class and the rest."
    )
    levels: list[float] | None = Field(description="The calibrated levels that stand for the quantiles on day `h`.")


class AdviceAnswer(Answer):
    series: SeriesInfo
    text: str = Field(description="The headline, in the language asked for.")
    told: Told = Field(description="All that the page says, in that language.")
    advice: Advice


class CheckedForecast(BaseModel):
    origin: date
    days_ahead: int
    day: date
    last_price: float
    low: float
    median: float
    high: float
    price: float | None = Field(description="Null until the day has brought a price.")
    hit: bool | None


class TrackRecord(Paged[CheckedForecast]):
    series: SeriesInfo | None
    overall: list[Score]


class Health(BaseModel):
    status: Literal["ok", "stale", "no release", "unreadable release"]
    release: ReleaseInfo | None
    age_days: int | None = Field(description="Since the newest quote behind the release.")


class Problem(BaseModel):
    detail: str
