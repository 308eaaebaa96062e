"""A shared vehicle's plan in words."""

from itertools import groupby, islice
from math import floor

from kalbhav.advice.english import SENTENCES
from kalbhav.advice.trip.records import OtherMarket, Rider, Trip, TripPlan
from kalbhav.answers.cooperative.told import Card, Section, Teller, Told
from kalbhav.answers.language.numbers import amount, rupees, signed
from kalbhav.answers.receipts import VEHICLE_NAMES

_MARKETS_SHOWN = 4  # for each crop


def tell_trip(teller: Teller, plan: TripPlan) -> Told:
    say, home = teller.language.say, teller.market(plan.market)
    facts = teller.outcome(plan.outcome) if plan.trips else []
    if len(plan.trips) > 1:
        sent = teller.quintals(sum(trip.quintals for trip in plan.trips))
        headline = say("Send {quintals} in {count} trips, as below.", quintals=sent, count=len(plan.trips))
    elif plan.trips:
        headline = _headline(teller, plan.trips[0])
    elif any(market.gain is not None for market in plan.markets):
        headline = say("Sell at {market}. No trip brings a clear gain.", market=home)
    else:
        headline = say("Sell at {market}. No other market could be compared.", market=home)
    answer = Card(headline, facts, teller.notes(plan.cautions))
    sections = []
    for trip in plan.trips:
        title = say("The vehicle, and who pays what") if len(plan.trips) == 1 else _headline(teller, trip)
        sections.append(Section(title, [_route(teller, trip, home), *(_rider(teller, each) for each in trip.riders)]))
    rest = [(f"{lot.farmer} · {teller.crop(lot.commodity)}", teller.quintals(lot.quintals)) for lot in plan.at_home]
    sections.append(Section(say("Sell these at {market}", market=home), [Card("", rest)] if rest else []))
    judged = [market for market in plan.markets if market.gain is not None or market.ruled_out]
    markets = [
        _market(teller, market)
        for _, group in groupby(judged, lambda market: market.commodity)
        for market in islice(group, _MARKETS_SHOWN)
    ]
    sections.append(Section(say("The likeliest other markets"), markets, folded=bool(plan.trips)))
    return teller.told(answer, sections, plan.left_out, plan.read, plan.defaults)


def _headline(teller: Teller, trip: Trip) -> str:
    say = teller.language.say
    values = {
        "quintals": teller.quintals(trip.quintals),
        "markets": " → ".join(teller.market(stop.market) for stop in trip.stops),
        "date": teller.day(trip.day),
        "km": amount(trip.km, 0),
    }
    if len(trip.riders) > 1:
        return say("On {date}, send {quintals} together to {markets}. That is {km} km there and back.", **values)
    farmer = trip.riders[0].farmer
    return say(
        "On {date}, {farmer} takes {quintals} alone to {markets}. That is {km} km there and back.",
        farmer=farmer,
        **values,
    )


def _route(teller: Teller, trip: Trip, home: str) -> Card:
    say = teller.language.say
    names = [home, *(teller.market(stop.market) for stop in trip.stops)]
    facts = [
        (f"{name}, {say('{count} km', count=amount(stop.km, 0))}", teller.quintals(stop.quintals))
        for name, stop in zip(names[1:], trip.stops, strict=True)
    ]
    for name, same in groupby(trip.vehicles):
        count = len(list(same))
        facts.append((say("Vehicle"), f"{count} × " * (count > 1) + say(VEHICLE_NAMES[name])))
    return Card(" → ".join([*names, home]), [*facts, (say("Freight in all"), rupees(trip.freight))])


def _rider(teller: Teller, rider: Rider) -> Card:
    say = teller.language.say
    facts = [
        (f"{teller.crop(load.commodity)} → {teller.market(load.market)}", teller.quintals(load.quintals))
        for load in rider.loads
    ]
    facts += [(say("Share of the freight"), rupees(rider.freight)), *teller.outcome(rider.outcome)]
    facts.append(
        (say("Gain if they went alone"), signed(rider.gain_alone) if rider.gain_alone else say("would not pay"))
    )
    sales = [(load.quintals, load.price) for load in rider.loads]
    return Card(rider.farmer, facts, [], teller.receipt(sales, rider.receipt, rider.net_at_home))


def _market(teller: Teller, market: OtherMarket) -> Card:
    say, facts, notes = teller.language.say, [], []
    if market.gain is not None:
        facts.append((say("Gain on a quintal, before freight"), signed(market.gain)))
        facts.append((say("Freight on a quintal"), rupees(market.freight)))
        facts.append((say("The most to send there"), teller.quintals(floor(market.most_quintals))))
    if market.usual_premium and market.usual_premium > 0:
        premium = rupees(market.usual_premium)
        notes.append(
            say("It usually pays {rupees} a quintal more, perhaps for better quality: ask first.", rupees=premium)
        )
    if market.ruled_out:
        notes.append(say("Ruled out: {reason}.", reason=say(SENTENCES[market.ruled_out])))
    km = say("{count} km", count=amount(market.km, 0))
    return Card(f"{teller.crop(market.commodity)} · {teller.market(market.market)}, {km}", facts, notes)
