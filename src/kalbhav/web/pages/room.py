"""The plan for a shared cold room, for its operator."""

from datetime import date

from kalbhav.advice import Room, plan_room
from kalbhav.answers.catalog import Catalog, Market
from kalbhav.answers.cooperative.room import room_sheet, tell_room
from kalbhav.answers.cooperative.told import Teller
from kalbhav.runtime import clock
from kalbhav.web.pages.lots import LotsForm, Planned


def plan(catalog: Catalog, market: Market, today: date, form: LotsForm, teller: Teller) -> Planned:
    capacity, celsius = form.number("capacity", required=True), form.number("room_temperature", required=True)
    names = ("fee", "chance_worse_percent", "risk_percent", "commission_percent")
    figures = {name: form.number(name) for name in names}
    if capacity is None or celsius is None or form.wrong:
        return None, None
    # By its key, since another district of the state may have a market of the same name.
    room = Room(capacity, celsius, market=market.key, state=market.state.name, pooled="pooled" in form.typed, **figures)
    planned = plan_room(catalog.outlook, form.lots(), room, today, now=clock.now())
    return tell_room(teller, planned), room_sheet(teller, planned)
