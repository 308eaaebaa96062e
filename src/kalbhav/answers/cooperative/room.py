"""A cold room's plan in words, and as a sheet to take away."""

import polars as pl

from kalbhav.advice.room.lots import LEFT_OUT, SELL_NOW, STORE, room_table
from kalbhav.advice.room.records import FarmerShare, RoomPlan, StoredLot
from kalbhav.answers.cooperative.told import Card, Section, Teller, Told
from kalbhav.answers.language.catalogs import N_, SOURCE_LANGUAGE
from kalbhav.answers.language.numbers import amount, signed
from kalbhav.tables.writing import without_formulas

_STEPS = {SELL_NOW: N_("Sell now"), STORE: N_("Store, then sell"), LEFT_OUT: N_("Left out")}
_HEADINGS = {
    "day": N_("Day"),
    "farmer": N_("Farmer"),
    "commodity": N_("Crop"),
    "variety": N_("Variety"),
    "market": N_("Market"),
    "step": N_("What to do"),
    "quintals": N_("Quintals"),
    "lot_line": N_("Line in the list"),
    "lot_quintals": N_("Quintals in the whole lot"),
    "lot_expected_gain": N_("Likely gain over selling now"),
    "lot_bad_case": N_("In a bad case (1 in 10)"),
    "lot_chance_worse": N_("Chance of doing worse"),
    "farmer_bad_case_alone": N_("The farmer's bad case, alone"),
    "farmer_bad_case_pooled": N_("The farmer's bad case, pooled"),
    "farmer_pool_percent": N_("The farmer's share of the pool (%)"),
    "notes": N_("Notes"),
    "simulated": N_("SIMULATED prices."),
}


def tell_room(teller: Teller, plan: RoomPlan) -> Told:
    say = teller.language.say
    headline = teller.language.say_n(
        "Store {count} quintal. The room has space for {capacity}.",
        "Store {count} quintals. The room has space for {capacity}.",
        plan.stored,
        capacity=amount(plan.capacity),
    )
    answer = Card(headline, teller.outcome(plan.outcome), teller.notes(plan.cautions))
    if not plan.stored:
        answer = Card(say("Store nothing, and sell the lots now. Each lot below says why."), [], answer.notes)
    sections = [
        Section(say("The lots, in the order of selling"), [_lot(teller, lot) for lot in plan.lots]),
        Section(
            say("Each farmer's gain, alone and pooled"),
            [_farmer(teller, share) for share in plan.farmers if share.stored],
            folded=not plan.pooled,
        ),
    ]
    return teller.told(answer, sections, plan.left_out, plan.read, plan.defaults)


def room_sheet(teller: Teller, plan: RoomPlan) -> bytes:
    """As CSV. In English it has the columns of `room_table`, which programs read."""
    language, table = teller.language, room_table(plan, teller.note)
    if language.code != SOURCE_LANGUAGE:
        local = {"commodity": teller.crop, "variety": teller.crop, "market": teller.market}
        table = table.with_columns(
            *(table[name].map_elements(word, pl.String) for name, word in local.items()),
            pl.col("step").replace({step: language.say(word) for step, word in _STEPS.items()}),
            simulated=pl.lit("✓" if plan.simulated else None, pl.String),
        ).rename({name: language.say(heading) for name, heading in _HEADINGS.items()})
    # The byte-order mark makes Excel read Indian scripts.
    return without_formulas(table.lazy()).collect().write_csv().encode("utf-8-sig")


def _lot(teller: Teller, lot: StoredLot) -> Card:
    say = teller.language.say
    title = f"{lot.farmer} · {teller.crop(lot.commodity)} · {teller.market(lot.market)}"
    facts = [(say("Sell now"), teller.quintals(lot.sell_now))] if lot.sell_now else []
    notes, receipt = teller.notes(lot.cautions), []
    for sale in lot.sales:
        facts += [(say("Store, and sell on {date}", date=teller.day(sale.day)), teller.quintals(sale.quintals))]
        facts += teller.outcome(lot.outcome)
        receipt = teller.receipt([(sale.quintals, sale.price)], sale.receipt, sale.net_now)
    if not lot.sales and lot.best_day and lot.if_stored:
        _, *risk = teller.outcome(lot.if_stored)
        gain = say("Likely gain if stored until {date}", date=teller.day(lot.best_day))
        facts += [(gain, signed(lot.if_stored.expected_gain)), *risk]
    return Card(title, facts, notes, receipt, lot.line)


def _farmer(teller: Teller, share: FarmerShare) -> Card:
    say = teller.language.say
    facts = [
        (say("Likely gain over selling now"), signed(share.alone.expected_gain)),
        (say("The farmer's bad case, alone"), signed(share.alone.bad_case)),
        (say("The farmer's bad case, pooled"), signed(share.pooled.bad_case)),
        (say("The farmer's share of the pool (%)"), amount(share.pool_basis_points / 100)),
    ]
    return Card(f"{share.farmer} · {teller.quintals(share.stored)}", facts)
