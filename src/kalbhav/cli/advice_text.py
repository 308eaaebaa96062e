"""The advice for one lot, laid out for a terminal."""

from collections.abc import Sequence
from operator import attrgetter

from kalbhav.advice.results import Advice
from kalbhav.answers.advice import Alternative, tell
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.language.numbers import rupees

# As the other commands write them, and as any terminal can.
PLAIN_SIGNS = str.maketrans({"₹": "Rs ", "−": "-", "×": "x", "→": "->", "·": "|", "\xa0": " "})


def advice_text(advice: Advice) -> str:
    # A note's own text gives dates with their year, which an earlier --origin needs.
    told = tell(Language(SOURCE_LANGUAGE), advice, {}, attrgetter("text"))
    variety = f" ({advice.variety})" if advice.variety not in (None, "", advice.commodity) else ""
    sums = [(f"{row.label} ({row.detail})" if row.detail else row.label, rupees(row.rupees)) for row in told.receipt]
    sums += [(figure.label, figure.text) for figure in told.figures]
    sums = [(label.translate(PLAIN_SIGNS), figure.translate(PLAIN_SIGNS)) for label, figure in sums]
    width = max(len(label) + len(figure) for label, figure in sums) + 2
    table = [f"  {label}{figure.rjust(width - len(label))}" for label, figure in sums]
    lines = [
        told.headline,
        *(remark.text for remark in (*told.marks, *told.questions)),
        *([told.offer] if told.offer else []),
        "",
        f"{advice.commodity}{variety} at {advice.market}, {advice.state}, as of {advice.today}. "
        f"The last price was {rupees(advice.last_price)} a quintal on {advice.last_day}.",
        told.quantity,
        *table[: len(told.receipt)],
        *([""] if told.figures else []),
        *table[len(told.receipt) :],
        "",
        told.compared,
        *_listed("Take care", [remark.text for remark in told.cautions]),
        *_listed("Other choices that we weighed (--json has all)", list(map(_line, told.other_plans))),
        *_listed("Other markets nearby", list(map(_line, told.other_markets))),
        *_listed("What we assumed, which options can change", told.assumed),
    ]
    return "\n".join(lines).translate(PLAIN_SIGNS)


def _line(other: Alternative) -> str:
    figures = "; ".join(f"{figure.label}: {figure.text}" for figure in other.figures)
    return f"{other.title}: {other.reason}\n      {figures}"


def _listed(title: str, texts: Sequence[str]) -> list[str]:
    return ["", f"{title}:", *(f"  - {text}" for text in texts)] if texts else []
