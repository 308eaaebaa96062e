"""Advice and backtests as text for a terminal."""

from collections.abc import Sequence

import polars as pl

from kalbhav.advice.codes import Action, Caution
from kalbhav.advice.english import SENTENCES
from kalbhav.advice.notes import Note
from kalbhav.advice.results import Advice, Outcome, Plan
from kalbhav.cli.text_table import text_table

_HOLDS_SHOWN = 7
_MARKETS_SHOWN = 12
# These stand right under the answer, since they change what it means.
_MARKS = (Caution.SIMULATED, Caution.OLD_FORECAST)


def advice_text(advice: Advice) -> str:
    variety = f" ({advice.variety})" if advice.variety else ""
    marks, cautions = _marks_apart(advice.cautions)
    lines = [
        advice.headline.text,
        *marks,
        *_outcome_lines(advice.plan.outcome),
        "",
        f"{advice.quintals:,g} quintals of {advice.commodity}{variety} at {advice.market}, {advice.state}, as of "
        f"{advice.today}. The last price was Rs {advice.last_price:,.0f} a quintal on {advice.last_day}.",
        f"Selling now brings about Rs {advice.now.expected_net:,} after costs.",
        *_listed("Take care", cautions),
    ]
    if advice.plans:
        shown = _worth_a_line(advice)
        more = len(advice.plans) + 1 - len(shown)
        lines += ["", "Compared, in rupees after costs:", _table(list(map(_plan_row, shown)))]
        lines += [f"... and {more} more days, which --json lists"] if more else []
    valued = {plan.series_id for plan in advice.plans}
    if others := [candidate for candidate in advice.candidates if candidate.series_id not in valued]:
        rows = [
            {
                "market": other.market,
                "km": round(other.km),
                "last price": round(other.last_price),
                "on": str(other.last_day),
                "% open today": round(100 * other.chance_open),
                "net": other.net,
            }
            for other in others
        ]
        lines += ["", "Markets that pay less or are likely shut:", _table(rows, _MARKETS_SHOWN)]
    return "\n".join([*lines, *_listed("Defaults used, which options can change", advice.defaults)])


def backtest_text(summary: pl.DataFrame) -> str:
    def interval(name: str, scale: int = 1) -> pl.Expr:
        middle, low, high = ((scale * pl.col(name + end)).round().cast(pl.Int64) for end in ("", "_low", "_high"))
        return pl.coalesce(pl.format("{} ({} to {})", middle, low, high), middle.cast(pl.String))

    where = (
        "year",
        pl.col("cost_scale").alias("costs"),
        pl.when("travel").then(pl.lit("yes")).otherwise(pl.lit("no")).alias("travel"),
    )
    results = summary.select(
        *where,
        pl.col("strategy").cast(pl.String),
        "commodity",
        "lots",
        interval("mean_gain").alias("Rs a lot"),
        interval("acted", 100).alias("% wait or travel"),
        interval("lost", 100).alias("% of those lost"),
    )
    promises = summary.drop_nulls("promised_gain").select(
        *where,
        "commodity",
        interval("promised_gain").alias("promised Rs"),
        interval("gain_if_acted").alias("realised Rs"),
        interval("promised_lost", 100).alias("promised % lost"),
        interval("lost", 100).alias("realised % lost"),
        interval("below_bad_case", 100).alias("% below bad case"),
    )
    return "\n".join(
        [
            "A backtest with assumed costs. Gains are against always selling now, with 95% intervals.",
            text_table(results, 1),
            "",
            "Promised against realised, for the lots told to wait or travel. 10% should fall below the bad case.",
            text_table(promises, 1),
        ]
    )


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


def _worth_a_line(advice: Advice) -> list[Plan]:
    """Of the days of holding, only a few, evenly spaced, and the best."""
    holds = [plan for plan in advice.plans if plan.action is Action.HOLD]
    step = -(-len(holds) // _HOLDS_SHOWN) or 1
    kept = [*holds[step - 1 :: step], advice.plan, max(holds, key=lambda plan: plan.expected_net, default=None)]
    return [advice.now, *(plan for plan in advice.plans if plan.action is not Action.HOLD or plan in kept)]


def _plan_row(plan: Plan) -> dict:
    return {
        "plan": plan.action.replace("_", " "),
        "quintals": f"{plan.quintals:g}",
        "market": None if plan.action is Action.TAKE_OFFER else plan.market,
        "km": round(plan.km),
        "day": f"{plan.day:%a %d %b}",
        "net": plan.expected_net,
        "gain": plan.outcome.expected_gain,
        "bad case": plan.outcome.bad_case,
        "% worse": round(100 * plan.outcome.chance_worse),
        "verdict": SENTENCES[plan.verdict],
    }


def _table(rows: list[dict], max_rows: int | None = None) -> str:
    return text_table(pl.DataFrame(rows, infer_schema_length=None), 2, max_rows)


def _listed(title: str, notes: Sequence[Note | str]) -> list[str]:
    lines = [f"  - {note if isinstance(note, str) else note.text}" for note in notes]
    return ["", f"{title}:", *lines] if lines else []
