"""Receipts, offers, units, and the defaults of each crop and state."""

import numpy as np
import pytest

from kalbhav.advice import AdviceError, Lot, Storage, advise
from kalbhav.advice.codes import Action, Caution, Default, Item, Offer
from kalbhav.advice.quantity import Unit, size_and_offer
from tests.advice.invented import Market, codes, drifting, elsewhere, outlook_of, values_of

# One case in twenty stands at thirty times the last price.
ONE_WILD_CASE = np.outer([*np.linspace(0.95, 1.05, 19), 30], np.ones(30))


def advice_for(*markets, **lot):
    return advise(outlook_of(*markets), 0, Lot(**{"quintals": 10} | lot))


def test_a_receipt_is_the_quantity_times_the_likely_price_less_each_cost():
    advice = advice_for(
        Market(cases=drifting(0.01)), storage=Storage.COLD, fee=2, loss_percent=0.1, commission_percent=5, market_km=8
    )
    kept = 0.999**29
    assert {line.code: line.rupees for line in advice.plan.receipt} == {
        Item.SALE: 10 * 2580,
        Item.LOSS: round(-25_800 * (1 - kept)),
        Item.COMMISSION: round(-25_800 * kept * 0.05),
        Item.STORAGE: -10 * 2 * 29,
        Item.FREIGHT: -500,
        Item.ALLOWANCE: round(-25_800 * kept * 0.95 * 29 * 0.00075),
    }
    assert advice.plan.likely_net - advice.now.likely_net == advice.likely_gain


def test_a_split_lot_has_one_receipt_for_both_parts():
    plan = advice_for(Market(), elsewhere(price=3000, tonnes=2), storage=Storage.NONE).plan
    lines = {line.code: line.rupees for line in plan.receipt}
    assert (lines[Item.SALE], lines[Item.REST_SALE], lines[Item.COMMISSION]) == (15_000, 10_000, -1500)


def test_one_wild_case_lifts_neither_the_rupees_nor_a_decision():
    outlook = outlook_of(Market(cases=ONE_WILD_CASE))
    top = outlook.quantiles[0, 0, -1]
    assert top < 2200
    now = advise(outlook, 0, Lot(10)).now
    assert now.likely_net == pytest.approx(now.expected_net, rel=0.02)
    assert advise(outlook, 0, Lot(10, offer=0.94 * top)).action is Action.TAKE_OFFER


def test_an_offer_gets_its_own_verdict():
    lot = {"storage": Storage.NONE, "market_km": 20}  # the market leaves 1,880 a quintal, less Rs 500 in all
    taken, refused = (advice_for(Market(), offer=offer, **lot) for offer in (1800, 1750))
    assert (taken.action, taken.offer.code, taken.now.likely_net) == (Action.TAKE_OFFER, Offer.TAKE_IT, 18_000)
    assert (refused.action, refused.plans[0].likely_gain) == (Action.SELL_NOW, -800)
    assert refused.offer.text == (
        "Do not take the offer of Rs 1,750 a quintal, because it pays only Rs 17,500 in all. "
        "Ask for Rs 1,830 a quintal."
    )
    assert advice_for(Market(cases=drifting(0.02)), offer=2100).offer.code is Offer.REFUSE_IT
    part = advice_for(Market(), elsewhere(price=3000, tonnes=2), offer=1900, storage=Storage.NONE).offer
    assert (part.code, part.values["quintals"]) == (Offer.TAKE_IT_FOR_PART, 5)
    assert advice_for(Market()).offer is None


@pytest.mark.parametrize(("offer", "doubted"), [(20, True), (400, True), (1000, True), (1500, False), (20_000, True)])
def test_an_offer_that_looks_like_another_unit_is_questioned(offer, doubted):
    assert (Caution.DOUBTFUL_OFFER in codes(advice_for(Market(), offer=offer).cautions)) == doubted


@pytest.mark.parametrize(
    ("typed", "tonnes", "doubted"),
    [("150", 500, True), ("40", 1, True), ("40", 500, False), ("15000 kg", 500, False), ("150 किलो", 1, False)],
)
def test_a_quantity_that_looks_like_kilograms_is_questioned(typed, tonnes, doubted):
    advice = advice_for(Market(tonnes=tonnes), **size_and_offer(None, typed, None, None, None, None))
    assert (Caution.DOUBTFUL_QUANTITY in codes(advice.cautions)) == doubted


@pytest.mark.parametrize(("per", "offer"), [(Unit.CRATE, 1600), (Unit.KG, 40_000), (Unit.BAG, 800), (None, 400)])
def test_an_offer_for_a_crate_is_for_the_lots_own_crates(per, offer):
    assert size_and_offer(None, "8 crates of 25 kg", 400, per, None, None)["offer"] == offer


@pytest.mark.parametrize(
    ("commodity", "state", "percent", "most_loss"),
    [
        ("Soyabean", "Madhya Pradesh", 0, 0.02),
        ("Wheat", "Uttar Pradesh", 0, 0.02),
        ("Cotton", "Gujarat", 0, 0.02),
        ("Onion", "Maharashtra", 0, 0.23),
        ("Garlic", "Madhya Pradesh", 5, 0.2),
        ("Tomato", "Andhra Pradesh", 8, 1.5),
        ("Tomato", "Karnataka", 6, 1.5),
    ],
)
def test_commission_and_loss_follow_the_crop_and_the_state(commodity, state, percent, most_loss):
    advice = advice_for(Market(commodity=commodity, state=state))
    assert values_of(advice.defaults, Default.COMMISSION)["percent"] == percent
    assert 0 < values_of(advice.defaults, Default.WAITING_LOSS)["percent"] <= most_loss
    assert (Item.COMMISSION if percent else Item.HANDLING) is advice.now.receipt[1].code


def test_a_lot_priced_by_the_head_gets_no_advice():
    with pytest.raises(AdviceError, match="Goat is priced by number"):
        advice_for(Market(commodity="Goat"))
