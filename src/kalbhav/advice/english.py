"""A sentence for each code. The fields in braces are the keys of the note's `values`.

A key `code.form` is another sentence for the same code.
"""

from kalbhav.advice.codes import Action, Caution, Compared, Default, Fault, Offer, Verdict
from kalbhav.advice.lot_list import codes as lot_list
from kalbhav.advice.room import codes as room
from kalbhav.advice.trip import codes as trip

SENTENCES: dict[str, str] = {
    **lot_list.SENTENCES,
    **room.SENTENCES,
    **trip.SENTENCES,
    Action.SELL_NOW: "Sell now at {market}.",
    f"{Action.SELL_NOW}.later": "Sell at {market} on {day}, the first day that you can.",
    f"{Action.SELL_NOW}.unsure": "Sell at {market} when it next trades. Ask first whether it is open.",
    Action.TAKE_OFFER: "Take the offer of Rs {rupees} a quintal.",
    Action.HOLD: "Store it, and sell at {market} on {day}.",
    Action.TRAVEL: "Take it to {market}, {km} km away, and sell on {day}.",
    Action.HOLD_AND_TRAVEL: "Store it, then sell at {market}, {km} km away, on {day}.",
    Action.SPLIT: "Sell {quintals_now} quintals now, and the other {quintals} at {market} on {day}.",
    f"{Action.SPLIT}.later": (
        "Sell {quintals_now} quintals at {market} on {first_day}, and the other {quintals} on {day}."
    ),
    f"{Action.SPLIT}.trip": (
        "Take {quintals} quintals to {market}, {km} km away, and sell on {day}. Sell the other {quintals_now} now."
    ),
    f"{Action.SPLIT}.trip_later": (
        "Take {quintals} quintals to {market}, {km} km away, and sell on {day}. "
        "Sell the other {quintals_now} at {own_market} on {first_day}."
    ),
    Offer.TAKE_IT: "It pays Rs {offered} for certain. {market} would likely leave you Rs {rupees} after costs.",
    f"{Offer.TAKE_IT}.cash": (
        "It pays Rs {offered} for certain. {market} may not trade by the day that you need the money."
    ),
    Offer.TAKE_IT_FOR_PART: "Take the offer of Rs {price} a quintal for the {quintals} quintals that you sell now.",
    Offer.REFUSE_IT: (
        "Do not take the offer of Rs {price} a quintal, because it pays only Rs {offered} in all. "
        "Ask for Rs {fair_price} a quintal."
    ),
    Compared.LATER_DAYS: "Selling later was compared, up to {day}.",
    Compared.NO_LATER_DAY: "Selling later was not compared.",
    Compared.OTHER_MARKETS: "Other markets compared: {count}.",
    Compared.NO_OTHER_MARKET: "No other market was compared.",
    Verdict.ADVISED: "advised",
    Verdict.GAINS_LESS: "sound, but gains less",
    Verdict.GAIN_TOO_SMALL: "no clear gain",
    Verdict.TOO_LIKELY_WORSE: "too likely to do worse",
    Verdict.BAD_CASE_TOO_LARGE: "bad case too large",
    Verdict.NOT_BACKED_BY_CASES: "no past cases behind it",
    Verdict.TOO_LATE_FOR_CASH: "too late for your money",
    Verdict.UNLIKE_VARIETY: "another variety",
    Verdict.UNLIKE_GRADE: "always so much dearer that it must be another grade",
    Verdict.NOT_TRADING: "not likely to be open in time",
    Verdict.TOO_LITTLE_HISTORY: "too few past prices to judge",
    Verdict.PRICE_FROZEN: "its price has stood still for long",
    Verdict.MARKET_TOO_SMALL: "too small a market",
    Default.AMBIENT_STORAGE: "The lot can be kept in a shaded, airy store, with no cooling.",
    Default.ROOM_TEMPERATURE: "The cold room is at {celsius} °C, which suits this crop.",
    Default.DAILY_FEE: "Storage costs Rs {rupees} a quintal a day.",
    Default.FLAT_FEE: "The cold store costs Rs {rupees} a quintal, however short the stay.",
    Default.FRESH_PRODUCE: "The produce was harvested today.",
    Default.STORAGE_LIFE: "{commodity} keeps {days} days there, by the shortest published figure.",
    f"{Default.STORAGE_LIFE}.assumed": "{commodity} keeps {days} days there. That is an assumption.",
    Default.MEASURED_LOSS: "{commodity} loses {percent}% a day to drying and rot, as in a published trial.",
    Default.ASSUMED_LOSS: "{commodity} loses {percent}% a day to drying and rot. That is an assumption.",
    Default.WAITING_LOSS: "While a market is shut, the lot loses {percent}% a day. That is an assumption.",
    Default.NO_CASH_DAY: "The money is not needed in the next {days} days.",
    Default.AT_THE_MARKET: "Bringing the lot to its own market costs nothing.",
    Default.RADIUS: "Other markets within {km} km are compared.",
    Default.FREIGHT: (
        "A whole vehicle is hired. One for {quintals} quintals costs Rs {rupees} a km, and Rs {least} at least."
    ),
    Default.MARKET_HOURS: "A lot must reach a market by {hour} in the afternoon. A vehicle covers {km} km in an hour.",
    Default.MARKET_SHARE: "Another market is sent no more than {percent}% of what it gets on a usual day.",
    Default.ROAD_DISTANCE: "A road is {factor} times as long as the straight line on the map. That is an assumption.",
    Default.COMMISSION: "Commission takes {percent}% of the price.",
    f"{Default.COMMISSION}.on_buyer": (
        "The buyer pays the commission. Unloading and weighing cost Rs {rupees} a quintal."
    ),
    Default.RISK: "A bad case may lose at most {percent}% of the lot's value, or the plan is dropped.",
    Default.CLEAR_GAIN: (
        "A plan must gain {percent}% or more, with no more than a {chance_percent}% chance of doing worse."
    ),
    Default.EQUAL_SPACE: "When space is short, each farmer who would gain from it gets an equal share.",
    Caution.SIMULATED: "SIMULATED prices: invented for demonstration. Do not act on this advice.",
    Caution.OLD_FORECAST: "This rests on prices from before {day}, and nothing newer.",
    Caution.NO_EVIDENCE: "No past cases stand behind this forecast, so neither waiting nor travelling is advised.",
    Caution.OTHER_MODELS_CASES: "The forecast is {model}'s, but the advice rests on the cases of {evidence_model}.",
    Caution.ESTIMATED_PRICE: "This market's price is estimated from markets like it.",
    Caution.RETAIL_MARKET: "{market} is a retail market. A large lot may not fetch its price.",
    Caution.STALE_QUOTE: "The last price at {market} is {days} days old.",
    Caution.MAY_BE_SHUT: "{market} may be shut on {day}. Its next usual trading day is {next_day}.",
    Caution.NO_REGULAR_DAY: "{market} has had no regular trading day lately, so no sale there can be planned ahead.",
    Caution.KEEPS_LONGER: (
        "{commodity} can keep {days} days more, but the forecast reaches only {forecast_days}. "
        "Longer storage is not judged here."
    ),
    Caution.WRONG_TEMPERATURE: "{commodity} must not go into a room at {celsius} °C. It needs {low} to {high} °C.",
    Caution.NO_STORAGE_FIGURE: (
        "No storage life is known for {commodity} in this kind of store. To compare storing, say how long it keeps."
    ),
    Caution.PAST_ITS_LIFE: "{commodity} keeps only {days} days, so this lot cannot be stored any longer.",
    Caution.COLD_KEEPS_LONGER: "In a cold room at {low} to {high} °C, {commodity} would keep {days} days.",
    Caution.NO_LOCATION: "The exact place of {market} is not known, so nearby markets are not compared.",
    Caution.RETAIL_LEFT_OUT: "{market} is a retail market, and is left out.",
    Caution.OTHER_VARIETY: "The price at {market} is for the variety {variety}. Yours may fetch another.",
    Caution.CHECK_BEFORE_TRAVEL: "Before you go, ask whether {market} is open and what it pays for your quality.",
    Caution.PAYS_A_PREMIUM: (
        "{market}, {km} km away, usually pays Rs {rupees} a quintal more, perhaps for better quality: ask first. "
        "That is not counted here."
    ),
    Caution.PREMIUM_COUNTED: "{market} usually pays Rs {rupees} a quintal more. That is counted, as you asked.",
    Caution.DEARER_BUT_UNKNOWN: (
        "{market}, {km} km away, last paid Rs {rupees} a quintal. "
        "There are too few past prices to tell whether your lot would fetch that."
    ),
    Caution.TAKES_LITTLE: "{market} gets only about {quintals} quintals a day, so it cannot take your whole lot.",
    Caution.SIZE_UNKNOWN: "How much {market} buys in a day is not known, so only a small load is advised.",
    Caution.LARGE_FOR_MARKET: (
        "{market} gets only about {quintals} quintals a day. A lot as large as yours may fetch less than is shown."
    ),
    Caution.FROZEN_QUOTE: "{market} has reported the same price for many days. Ask what it really pays.",
    Caution.TOO_LATE_TODAY: "It is too late in the day to sell at {market} today.",
    Caution.CASH_LATE: "{market} may not trade by {day}, when you need the money. Ask a local buyer for an offer.",
    Caution.ONLY_WAY_IN_TIME: "{market} may not trade by {day}, when you need the money. So another market is advised.",
    Caution.DOUBTFUL_QUANTITY: "Is it really {quintals} quintals? That is {kg} kg.",
    Caution.DOUBTFUL_OFFER: "Is the offer really Rs {offer} for a quintal (100 kg)? The market pays about Rs {rupees}.",
    Caution.NO_CLEAR_GAIN: "Storing this lot brings no clear gain.",
    Caution.RISK_LIMITED: "Storing more would risk too large a loss.",
    Caution.ROOM_FULL: "The room has no space for more of this lot.",
    Fault.OUT_OF_RANGE: "The {field} cannot be {value}. Give a number from {low} to {high}.",
    Fault.CASH_DAY_PAST: (
        "The money is needed by {day}, but the advice starts on {today}. Give that day or a later one."
    ),
    Fault.TEMPERATURE_WITHOUT_COLD: "A room temperature needs cold storage. Choose cold storage, or leave it out.",
    Fault.UNKNOWN_DISTANCE: "The distance to {market} is not known. Give it in km.",
    Fault.NO_LOTS: "The table has no lots. Give a row for each, with its farmer, commodity and quintals.",
    Fault.TOO_MANY_LOTS: "The table has {count} lots, and a room takes up to {limit}. Plan them in parts.",
    Fault.NO_WEIGHT: "The lot has no weight. Give it in a column named quintals, kg or tonnes.",
    Fault.NO_MARKET: "The lot has no market. Give one for the room, or in a column named market.",
    Fault.NO_FORECAST: "There is no forecast for {commodity} at {market}. Check both names.",
    Fault.UNREADABLE_QUANTITY: "“{typed}” is not a quantity. Write it like 150 kg, 8 crates, 20 bags or 10 quintals.",
    Fault.ONE_QUANTITY: 'Give the size of the lot once: as quintals, or as a quantity such as "8 crates".',
    Fault.PRICED_BY_COUNT: "{commodity} is priced by number and not by weight, so there is no advice for it.",
}

# What Fault.OUT_OF_RANGE calls each `field`.
FIELDS = {
    "quintals": "quantity in quintals",
    "kg_each": "weight of one crate, bag or maund in kg",
    "fee": "storage fee in Rs a quintal a day",
    "flat_fee": "flat storage fee in Rs a quintal",
    "room_temperature": "room temperature in °C",
    "age_days": "age in days",
    "keeps_days": "storage life in days",
    "loss_percent": "loss in percent a day",
    "offer": "offer in Rs a quintal",
    "market_km": "distance in km",
    "radius_km": "radius in km",
    "freight": "freight in Rs a quintal a km",
    "commission_percent": "commission in percent",
    "risk_percent": "risk in percent of the lot's value",
    "interest_percent": "interest in percent a year",
    "monthly_rent": "rent in Rs a quintal a month",
    "store_handling": "cost of bags and loading in Rs a quintal",
    "monthly_loss_percent": "loss in percent a month",
    "capacity": "capacity in quintals",
    "chance_worse_percent": "accepted chance of doing worse, in percent,",
    "fair_share_percent": "fair share in percent",
}
