"""What a sale brings in after its costs. The advice applies this to futures, and the backtest to real prices."""

import numpy as np

from kalbhav.advice.scenarios import Sales
from kalbhav.advice.terms import Terms


def share_kept(days: np.ndarray, delay: np.ndarray, terms: Terms) -> np.ndarray:
    """The share of a lot that is left to sell after `days` in store and `delay` more at a shut market."""
    by_delay = (1 - terms.waiting_loss) ** np.arange(delay.max(initial=0) + 1)
    return (1 - terms.daily_loss) ** days * by_delay[delay]


def storage_fee(days: np.ndarray, terms: Terms) -> np.ndarray:
    """Rs a quintal."""
    return terms.daily_fee * days + terms.flat_fee * (days > 0)


def freight(km: np.ndarray | float, quintals: np.ndarray | float, terms: Terms) -> np.ndarray:
    """Rupees for one trip."""
    return terms.freight * km * np.maximum(quintals, terms.smallest_load)


def trips(delay: np.ndarray, away: np.ndarray | bool) -> np.ndarray:
    """A trip to a far market that turns out to be shut is paid for twice."""
    return 1 + (away & (delay > 0))


def takings(sales: Sales, days: np.ndarray, terms: Terms) -> np.ndarray:
    """Rs for each quintal put by, after losses and commission, but before the storage fee and freight."""
    return sales.price * share_kept(days, sales.delay, terms) * (1 - terms.commission)


def selling_now(sales: Sales, terms: Terms) -> np.ndarray:
    """Rs a quintal at the lot's own market, before freight.

    Nothing is charged for waiting there: a missing report need not mean a shut market, and must not flatter a plan.
    """
    return sales.price[0] * (1 - terms.commission)


def net_freight(
    km: np.ndarray, moved: np.ndarray, trips: np.ndarray, quintals: float, now_km: float, terms: Terms
) -> np.ndarray:
    """Rupees of freight for taking `moved` quintals elsewhere or later, beyond that of selling all of them now."""
    rest = np.where(moved < quintals, freight(now_km, quintals - moved, terms), 0)
    return freight(km, moved, terms) * trips + rest - freight(now_km, quintals, terms)
