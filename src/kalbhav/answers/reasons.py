"""A forecast's reasons, in plain words."""

import math

from kalbhav.answers.facts import A_WEEK, direction
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.evidence.reasons import MOST_REASONS, Reason, ReasonCode
from kalbhav.outlook import Outlook
from kalbhav.runtime.horizon import MEDIAN

# Worded apart from the state price's move in a week, which compares two days and so differs.
_WEEK = (
    N_("{place}: the past week's average price was {percent}% below that of the week before."),
    N_("{place}: the past week's average price was {percent}% above that of the week before."),
)
_MONTH = (
    N_("{place}: prices fell {percent}% in the past four weeks."),
    N_("{place}: prices rose {percent}% in the past four weeks."),
)
# For a fact that lies below, and for one that lies above.
_SENTENCES: dict[ReasonCode, tuple[str, str]] = {
    "odd_quote": (
        N_("The last price was {percent}% below the ones just before it, and is likely to come back."),
        N_("The last price was {percent}% above the ones just before it, and is likely to come back."),
    ),
    "own_level": (
        N_("The last price is {percent}% below this market's usual of the past month."),
        N_("The last price is {percent}% above this market's usual of the past month."),
    ),
    "gap": (
        N_("Against the state's other markets, this one is {percent}% cheaper than it usually is."),
        N_("Against the state's other markets, this one is {percent}% dearer than it usually is."),
    ),
    "state_week": _WEEK,
    "nation_week": _WEEK,
    "state_month": _MONTH,
    "nation_month": _MONTH,
    "season": (
        N_("{place}: prices fell at this season in {years} of {of_years} earlier years."),
        N_("{place}: prices rose at this season in {years} of {of_years} earlier years."),
    ),
    "long_run": (
        N_("The price is {percent}% below this market's usual of the past three years."),
        N_("The price is {percent}% above this market's usual of the past three years."),
    ),
    "arrivals": (
        N_("Arrivals here in the past week were {percent}% below the usual."),
        N_("Arrivals here in the past week were {percent}% above the usual."),
    ),
}


def reasons_of(outlook: Outlook, row: int) -> list[Reason]:
    """An odd last quote needs no model to find, so a release that holds no reasons has it too."""
    series = outlook.series.row(row, named=True)
    reasons = [Reason(**reason) for reason in series.get("reasons") or ()]
    move = float(outlook.quantiles[row, A_WEEK - 1, MEDIAN]) / series["last_price"] - 1
    if not math.isnan(jump := float(outlook.odd_jumps[row])):
        others = [reason for reason in reasons if reason.code not in ("own_level", "gap", "long_run")]
        return [Reason("odd_quote", round(move, 4), round(jump, 4)), *others][:MOST_REASONS]
    if direction(1 + move, 1) == "steady":
        return reasons
    # What explains a rise or a fall comes first. Reasons that all point against it would only mislead.
    backing = [reason for reason in reasons if reason.effect * move > 0]
    return backing and backing + [reason for reason in reasons if reason not in backing]


def reason_sentence(language: Language, reason: Reason, state: str) -> str:
    return language.say(
        _SENTENCES[reason.code][reason.change > 0],
        place=language.say("All India") if reason.code.startswith("nation") else language.places.local(state),
        percent=grouped(100 * abs(reason.change)),
        years=reason.years,
        of_years=reason.of_years,
    )


def push_words(language: Language, reason: Reason) -> str:
    return language.say("Raises the forecast") if reason.effect > 0 else language.say("Lowers the forecast")
