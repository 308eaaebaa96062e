"""A lot's size and its receipt in words."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from kalbhav.advice.codes import Item
from kalbhav.advice.quantity import KG_PER_QUINTAL, Unit
from kalbhav.advice.results import Advice, Plan
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.answers.language.numbers import amount

UNIT_NAMES = {
    Unit.QUINTAL: N_("quintal"),
    Unit.KG: N_("kg"),
    Unit.TONNE: N_("tonne"),
    Unit.CRATE: N_("crate"),
    Unit.BAG: N_("bag"),
    Unit.MAUND: N_("maund"),
}
VEHICLE_NAMES = {
    "three_wheeler": N_("three-wheeler"),
    "mini_truck": N_("mini truck"),
    "pickup": N_("pickup"),
    "light_truck": N_("light truck"),
    "truck": N_("truck"),
}
COST_NAMES = {
    Item.USUAL_PREMIUM: N_("What that market usually pays more"),
    Item.LOSS: N_("Drying and rot"),
    Item.COMMISSION: N_("Commission"),
    Item.HANDLING: N_("Unloading and weighing"),
    Item.STORAGE: N_("Storage fee"),
    Item.FREIGHT: N_("Freight"),
    Item.SHUT_MARKET: N_("In case the market is shut"),
    Item.ALLOWANCE: N_("In case the forecast is too high"),
}


@dataclass(frozen=True)
class ReceiptRow:
    label: str
    detail: str
    rupees: int


def quantity_in_words(language: Language, advice: Advice) -> str:
    """Always in kg too, so that a slip of the unit shows."""
    quantity, kg = advice.quantity, amount(advice.quintals * KG_PER_QUINTAL)
    if quantity and quantity.weight_varies:
        unit, count, each = language.say(UNIT_NAMES[quantity.unit]), amount(quantity.count), amount(quantity.kg_each)
        return language.say(
            "Your lot: {count} × {each} kg a {unit} = {kg} kg", count=count, each=each, unit=unit, kg=kg
        )
    return language.say("Your lot: {quintals} = {kg} kg", quintals=_quintals(language, advice.quintals), kg=kg)


def receipt_rows(language: Language, advice: Advice, place: Callable[[str], str]) -> list[ReceiptRow]:
    """The advised plan's lines, and then their sum."""
    plan, now, quantity = advice.plan, advice.now, advice.quantity
    rest = advice.quintals - plan.quintals or advice.quintals

    def sale(quintals: float, way: Plan) -> str:
        size = _quintals(language, quintals)
        if quantity and quantity.weight_varies and quintals < advice.quintals:  # so that the lot can be divided
            count = amount(quintals * KG_PER_QUINTAL / quantity.kg_each, 1)
            size += f" ({language.say(UNIT_NAMES[quantity.unit])}: {count})"
        return f"{size} × ₹{amount(way.price)}"

    def likely_at(way: Plan) -> str:
        return f"{language.say('Likely price')}: {place(way.market)}, {language.day(way.day)}"

    trip = [language.say("{count} km", count=amount(plan.km, 0))] if plan.km else []
    trip += [
        f"{count} × " * (count > 1) + language.say(VEHICLE_NAMES[name])
        for name, count in Counter(plan.vehicles).items()
    ]
    words = {item: (language.say(name), "") for item, name in COST_NAMES.items()} | {
        Item.SALE: (sale(plan.quintals, plan), likely_at(plan)),
        Item.REST_SALE: (sale(rest, now), likely_at(now)),
        Item.OFFER: (sale(rest, now), language.say("The offer")),
        Item.FREIGHT: (language.say(COST_NAMES[Item.FREIGHT]), ", ".join(trip)),
    }
    rows = [ReceiptRow(words[line.code][0], words[line.code][1], line.rupees) for line in plan.receipt]
    return [*rows, ReceiptRow(language.say("Left for you"), "", plan.likely_net)]


def _quintals(language: Language, quintals: float) -> str:
    return language.say_n("{count} quintal", "{count} quintals", quintals, count=amount(quintals, 4))
