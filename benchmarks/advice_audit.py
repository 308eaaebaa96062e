"""Ask for advice on every series of a home's live release, and check each plan's receipt and size.

Usage: python benchmarks/advice_audit.py HOME [N]

With N, only one series in N is asked about. Days and lot sizes take turns. It exits with 1 if any plan is at fault.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np

from kalbhav.advice import Advice, AdviceError, Lot, advise
from kalbhav.advice.codes import Item
from kalbhav.advice.premium import most_quintals, usual_arrivals
from kalbhav.outlook import Outlook
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import MEDIAN

QUINTALS = (1.6, 10, 100)


def faults(outlook: Outlook, advice: Advice, most: np.ndarray) -> Iterator[str]:
    for plan in (advice.now, *advice.plans):
        row, lines = outlook.row(plan.series_id), {line.code: line.rupees for line in plan.receipt}
        price = round(float(outlook.quantiles[row, (plan.day - outlook.origin).days, MEDIAN]))
        if sum(lines.values()) != plan.likely_net or abs(lines[Item.SALE] - plan.quintals * price) > 0.501:
            yield f"{advice.series_id}: the receipt for {plan.market} on {plan.day} does not add up"
        if plan.series_id != advice.series_id and plan.quintals > most[row]:
            yield f"{advice.series_id}: {plan.quintals} quintals are too many for {plan.market}"


def audit(outlook: Outlook, step: int) -> int:
    rows = np.arange(len(outlook.series))
    most, tally = most_quintals(usual_arrivals(outlook, rows)), Counter[str]()
    for turn, row in enumerate(rows[::step].tolist()):
        try:
            advice = advise(outlook, row, Lot(QUINTALS[turn % len(QUINTALS)]), outlook.origin + timedelta(turn % 7))
        except AdviceError as error:
            tally[error.note.code] += 1
            continue
        tally.update({advice.action: 1, "plans": 1 + len(advice.plans)})
        for fault in faults(outlook, advice, most):
            tally["faults"] += 1
            print(fault)
    print(f"{len(rows[::step]):,} of {len(rows):,} series, {tally['faults']} faults")
    print(", ".join(f"{name} {count:,}" for name, count in tally.most_common()))
    return tally["faults"]


if __name__ == "__main__":
    release = live_release(Home.at(Path(sys.argv[1]))) or sys.exit("That home has no release.")
    sys.exit(bool(audit(release.outlook, int(sys.argv[2]) if len(sys.argv) > 2 else 1)))
