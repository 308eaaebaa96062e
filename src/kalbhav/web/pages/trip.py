"""The plan for a shared vehicle, for a cooperative's manager."""

from datetime import date

from kalbhav.advice import Journey, plan_trip
from kalbhav.answers.catalog import Catalog, Market
from kalbhav.answers.cooperative.told import Teller
from kalbhav.answers.cooperative.trip import tell_trip
from kalbhav.runtime import clock
from kalbhav.web.pages.lots import LotsForm, Planned


def plan(catalog: Catalog, market: Market, today: date, form: LotsForm, teller: Teller) -> Planned:
    names = ("radius_km", "freight", "commission_percent", "chance_worse_percent", "risk_percent")
    figures = {name: form.number(name) for name in names}
    if form.wrong:
        return None, None
    journey = Journey(market.key, market.state.name, fetches_premium="fetches_premium" in form.typed, **figures)
    return tell_trip(teller, plan_trip(catalog.outlook, form.lots(), journey, today, now=clock.now())), None
