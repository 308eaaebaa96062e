"""From the program's fractions to amounts that can be weighed out: a whole lot, or whole bags of it."""

import numpy as np

from kalbhav.advice.room.program import Program, tail_loss

# Quintals, a bag. No lot is split into a smaller part.
SMALLEST_SALE = 0.5
_SLACK = 1e-6


def in_bags(program: Program, solution: np.ndarray) -> np.ndarray:
    """(variables,) quintals near the solution, within the room and the risk limits. Each lot has one variable."""
    whole = program.quintals[program.lot]
    group = np.zeros_like(program.lot) if program.pooled else program.farmer[program.lot]
    limits = program.bearable_loss.sum(keepdims=True) if program.pooled else program.bearable_loss
    amounts = np.array(list(map(weighable, solution + _SLACK, whole)))
    totals = np.zeros((len(limits), program.gains.shape[1]))
    np.add.at(totals, group, amounts[:, None] * program.gains)

    def change(index: int, amount: float) -> None:
        totals[group[index]] += (amount - amounts[index]) * program.gains[index]
        amounts[index] = amount

    # Rounding down a lot that gains when others lose can leave its group over the limit.
    for owner in np.unique(group):
        while tail_loss(totals[owner]) > limits[owner] + _SLACK and (stored := (group == owner) & (amounts > 0)).any():
            riskiest = max(np.flatnonzero(stored).tolist(), key=lambda index: tail_loss(program.gains[index]))
            change(riskiest, weighable(amounts[riskiest] - 2 * _SLACK, whole[riskiest]))

    # The space that rounding freed goes, a bag at a time, to the lots that lost most by it.
    waiting = np.lexsort((-program.values, (amounts - solution).round(3))).tolist()
    free = program.capacity - amounts.sum()
    while waiting:
        index = waiting.pop(0)
        bigger = amounts[index] + SMALLEST_SALE
        bigger = bigger if bigger <= whole[index] - SMALLEST_SALE + _SLACK else whole[index]
        more = bigger - amounts[index]
        risk = tail_loss(totals[group[index]] + more * program.gains[index])
        if 0 < more <= free + _SLACK and risk <= limits[group[index]] + _SLACK:
            change(index, bigger)
            free -= more
            waiting.append(index)
    return amounts


def weighable(quintals: float, whole: float) -> float:
    """The largest part of a lot that leaves a sale worth making, or nothing, on either side."""
    if quintals >= whole:
        return whole
    return max(min(quintals, whole - SMALLEST_SALE + _SLACK) // SMALLEST_SALE, 0) * SMALLEST_SALE
