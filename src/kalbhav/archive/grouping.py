"""Packs commodities or batches into jobs that fit in memory."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

ROWS_AT_ONCE = 1_500_000


def packed(sized: Iterable[tuple[Item, float]]) -> list[list[Item]]:
    """Runs of consecutive items of at most ROWS_AT_ONCE rows. A larger item stands alone."""
    runs: list[list[Item]] = []
    total = 0.0
    for item, rows in sized:
        if not runs or total + rows > ROWS_AT_ONCE:
            runs.append([])
            total = 0
        runs[-1].append(item)
        total += rows
    return runs
