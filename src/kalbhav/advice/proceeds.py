"""What a sale brings in after its costs. The advice applies this to futures, and the backtest to real prices."""

import numpy as np

from kalbhav.advice import vehicles
from kalbhav.advice.codes import Item
from kalbhav.advice.terms import Terms

Figures = np.ndarray | float  # one, or one for each plan


def share_kept(days: Figures, first_day: int, terms: Terms) -> np.ndarray:
    """The share of a lot that is left after `days`.

    Up to `first_day`, on which it could first be sold at home, a lot only waits. For any later sale it goes into store.
    """
    return np.where(np.greater(days, first_day), 1 - terms.daily_loss, 1 - terms.waiting_loss) ** days


def storage_fee(days: Figures, first_day: int, terms: Terms) -> np.ndarray:
    """Rs a quintal."""
    return (np.multiply(terms.daily_fee, days) + terms.flat_fee) * np.greater(days, first_day)


def after_delay(delay: np.ndarray, terms: Terms) -> np.ndarray:
    """The share that is left after so many days at a shut market."""
    return ((1 - terms.waiting_loss) ** np.arange(delay.max(initial=0) + 1))[delay]


def freight(km: Figures, quintals: Figures, terms: Terms) -> np.ndarray:
    """Rupees for one trip."""
    if terms.freight is None:
        return terms.cost_scale * vehicles.freight(km, quintals)
    return terms.freight * np.multiply(km, quintals)


def sale_lines(
    quintals: Figures, price: Figures, credited: Figures, kept: Figures, commission: Figures, terms: Terms
) -> dict[Item, np.ndarray]:
    """The rupees of a sale at a market. `credited` is the share of its price that the lot fetches."""
    sale = np.multiply(quintals, price)
    fetched = sale * credited
    return {
        Item.SALE: sale,
        Item.USUAL_PREMIUM: fetched - sale,
        Item.LOSS: fetched * kept - fetched,
        Item.COMMISSION: -fetched * kept * commission,
        Item.HANDLING: np.multiply(quintals, -terms.handling),
    }
