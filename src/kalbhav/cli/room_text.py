"""A room's plan as text for a terminal."""

from collections.abc import Sequence

import polars as pl

from kalbhav.advice.codes import Caution
from kalbhav.advice.notes import Note
from kalbhav.advice.results import Outcome
from kalbhav.advice.room.records import RoomPlan
from kalbhav.cli.text_table import text_table

_MARKS = (Caution.SIMULATED, Caution.OLD_FORECAST)


def room_text(plan: RoomPlan) -> str:
    lots = [
        {
            "order": lot.sell_order,
            "farmer": lot.farmer,
            "crop": lot.commodity,
            "market": lot.market,
            "sell now": float(lot.sell_now),
            "store": float(lot.stored),
            "then sell": ", ".join(f"{sale.quintals:g} on {sale.day:%a %d %b}" for sale in lot.sales) or None,
            "gain": lot.outcome.expected_gain,
        }
        for lot in plan.lots
    ]
    marks, general = _marks_apart(plan.cautions)
    lines = [
        f"Store {plan.stored:,g} quintals of the room's {plan.capacity:,g} on {plan.today}, and sell the rest now.",
        *marks,
        *_outcome_lines(plan.outcome),
        "",
        _table(lots),
    ]
    if plan.stored:
        farmers = [
            {
                "farmer": share.farmer,
                "stored": float(share.stored),
                "gain": share.alone.expected_gain,
                "bad case alone": share.alone.bad_case,
                "% worse alone": round(100 * share.alone.chance_worse),
                "% of pool": share.pool_basis_points / 100,
                "bad case pooled": share.pooled.bad_case,
                "% worse pooled": round(100 * share.pooled.chance_worse),
            }
            for share in plan.farmers
        ]
        title = (
            "The plan is pooled." if plan.pooled else "Each farmer bears their own risk; --pool plans for sharing it."
        )
        lines += ["", title, _table(farmers)]
    lines_of: dict[str, list[int]] = {}
    for lot in plan.lots:
        for caution in lot.cautions:
            lines_of.setdefault(caution.text, []).append(lot.line)
    cautions = [f"Line {', '.join(map(str, sorted(numbers)))}: {text}" for text, numbers in lines_of.items()]
    return "\n".join([*lines, *_listed("Take care", [*general, *cautions]), *_listed("Defaults used", plan.defaults)])


def _marks_apart(cautions: Sequence[Note]) -> tuple[list[str], list[Note]]:
    marks = [caution.text for caution in cautions if caution.code in _MARKS]
    return marks, [caution for caution in cautions if caution.code not in _MARKS]


def _outcome_lines(outcome: Outcome) -> list[str]:
    side = "a loss" if outcome.bad_case < 0 else "still a gain"
    bad_case = f"{side} of Rs {abs(outcome.bad_case):,}" if outcome.bad_case else "no loss"
    return [
        f"  Expected gain over selling now: Rs {outcome.expected_gain:,}",
        f"  Chance of doing worse: {outcome.chance_worse:.0%}",
        f"  In a bad case (one in ten): {bad_case}",
    ]


def _table(rows: list[dict], max_rows: int | None = None) -> str:
    return text_table(pl.DataFrame(rows, infer_schema_length=None), 2, max_rows)


def _listed(title: str, notes: Sequence[Note | str]) -> list[str]:
    lines = [f"  - {note if isinstance(note, str) else note.text}" for note in notes]
    return ["", f"{title}:", *lines] if lines else []
