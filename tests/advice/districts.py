"""Invented markets with a past, so that today's lead can differ from the usual one."""

from dataclasses import replace

import numpy as np

from tests.advice.invented import outlook_of


def district(*markets, usual=2000, tonnes=100):
    """Markets that usually pay the same, or as `usual` gives for each, whatever they pay today."""
    outlook = outlook_of(*markets)
    wobble = 1 + 0.01 * (np.arange(outlook.recent_prices.shape[1]) % 2)
    quoted = np.where(np.isnan(outlook.recent_prices), np.nan, 1)
    usual, tonnes = (np.reshape(values, (-1, 1)) for values in (usual, tonnes))
    return replace(outlook, recent_prices=quoted * usual * wobble, recent_arrivals=quoted * tonnes)
