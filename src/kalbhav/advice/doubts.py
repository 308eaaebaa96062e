"""What is odd about the lot itself: its size, its offer or its timing."""

import numpy as np

from kalbhav.advice.baseline import Baseline
from kalbhav.advice.candidates import roughly
from kalbhav.advice.codes import Caution
from kalbhav.advice.lot import Lot
from kalbhav.advice.premium import MARKET_SHARE, usual_arrivals
from kalbhav.advice.quantity import KG_PER_QUINTAL, Unit
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks

# So many quintals are more than a small farm sells at once, and a common number of kilograms.
_DOUBTFUL_QUINTALS = 100
# An offer for a 50 kg bag is half the price of a quintal, and any other unit is further off.
_DOUBTFUL_RATIO = 0.55


def remark_on_lot(futures: Futures, row: int, lot: Lot, now: Baseline, remarks: Remarks) -> None:
    arrivals = float(usual_arrivals(futures.outlook, np.array([row]))[0])
    outweighs_market = lot.quintals >= _DOUBTFUL_QUINTALS / 5 and lot.quintals > arrivals
    in_quintals = lot.quantity is None or lot.quantity.unit is Unit.QUINTAL
    if in_quintals and (lot.quintals >= _DOUBTFUL_QUINTALS or outweighs_market):
        remarks.caution(Caution.DOUBTFUL_QUANTITY, quintals=lot.quintals, kg=lot.quintals * KG_PER_QUINTAL)
    if lot.offer is not None and not is_credible(lot.offer, now.market_price):
        remarks.caution(Caution.DOUBTFUL_OFFER, offer=lot.offer, rupees=now.market_price)
    if now.offer is None and lot.quintals > MARKET_SHARE * arrivals:
        market = futures.outlook.series["market"][row]
        remarks.caution(Caution.LARGE_FOR_MARKET, market=market, quintals=roughly(arrivals))


def is_credible(offer: float, price: float) -> bool:
    """Whether an offer is near enough to a market's price to be for the same unit."""
    return _DOUBTFUL_RATIO * price < offer < price / _DOUBTFUL_RATIO
