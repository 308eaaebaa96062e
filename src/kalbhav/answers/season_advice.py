"""The season's advice in words, the same on the page, in the API and on the command line."""

from dataclasses import dataclass, field

from kalbhav.advice.season.records import Call, SeasonAdvice, Stay
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.answers.language.numbers import amount, rupees, signed
from kalbhav.answers.season import evidence_words, lack_words
from kalbhav.answers.yardsticks import support_sentences

_CALLS = {
    Call.STORE: N_("Hold it, and plan to sell around {day}."),
    Call.STORE_PART: N_("Hold {stored} quintals to sell around {day}, and sell the other {sold} now."),
    Call.DOES_NOT_PAY: N_("Do not hold it for months: the price is not likely to pay the costs."),
    Call.TOO_CLOSE: N_("Do not hold it for months: after the costs, it is too near a coin toss."),
    Call.TOO_RISKY: N_("Do not hold it for months: a bad case would lose too much."),
    Call.SOONER_IS_BETTER: N_("Holding it for months is likely to gain less than the plan for this month."),
    Call.NO_STORE: N_("Holding it for months was not compared, because you have no store."),
    Call.NOT_RABI: N_(
        "Only rabi onion, harvested from April to June, keeps for months. If this is rabi, give the days since harvest."
    ),
    Call.NEEDS_COLD_STORE: N_("Potato keeps for months only in a cold store."),
    Call.NOT_LOADING: N_("Cold stores take potato in from January to April. If yours is in one already, say so."),
    Call.CASH_TOO_SOON: N_("Holding it for months was not compared, because you need the money sooner."),
    Call.LIFE_TOO_SHORT: N_("Holding it for months was not compared, because it must leave the store by {last_day}."),
}
_COSTS = {
    "rent": N_("Rent"),
    "handling": N_("Bags and loading"),
    "interest": N_("Interest"),
    "loss": N_("Weight loss and rot"),
    "commission": N_("Commission on the extra"),
}
# The form's labels too.
FIGURES = {
    "monthly_rent": N_("Rent (Rs a quintal a month)"),
    "flat_rent": N_("Cold store's rent (Rs a quintal for the season)"),
    "bags": N_("Bags (Rs a quintal)"),
    "loading": N_("Loading in and out (Rs a quintal)"),
    "store_handling": N_("Bags and loading (Rs a quintal)"),
    "monthly_loss_percent": N_("Loss in store (% a month)"),
    "keeps_days": N_("Days that it keeps"),
    "interest_percent": N_("Interest (% a year)"),
    "pledge_percent": N_("Pledge loan (% of its value)"),
    "pledge_interest_percent": N_("Pledge loan's interest (% a year)"),
    "risk_percent": N_("Largest loss you can bear (%)"),
}


@dataclass(frozen=True)
class SeasonWords:
    """In the order in which they are told."""

    comes_first: bool  # it advises holding, so the plan within a month is only the other choice
    lead: list[str]  # what the farmer can check
    call: str
    outcomes_of: str | None = None
    outcomes: list[tuple[str, str]] = field(default_factory=list)
    support: str | None = None  # only when the market is below the support price
    notes: list[str] = field(default_factory=list)
    costs: list[tuple[str, str]] = field(default_factory=list)  # from today's price to the one needed
    assumptions: list[tuple[str, str, str | None]] = field(default_factory=list)  # each with its source, if any


def season_words(language: Language, advice: SeasonAdvice, last_price: float) -> SeasonWords:
    _, stay, floor = language.say, advice.stay, advice.support_price
    support = support_sentences(language, floor, True) if floor and round(last_price) < floor else None
    if advice.call is Call.CANNOT_JUDGE:
        return SeasonWords(False, [], lack_words(language, advice.lacks or "not_published"), support=support)
    days = {"day": stay.day if stay else None, "last_day": advice.last_day}
    values = {name: language.day(day, "d MMMM") for name, day in days.items() if day}
    call = _(_CALLS[advice.call], stored=amount(advice.quintals_stored), sold=amount(advice.quintals_sold), **values)
    if stay is None:
        return SeasonWords(False, [], call, support=support)
    outcomes = [
        (_("Likely gain over selling now"), advice.likely_gain),
        (_("In a bad case (1 in 10)"), advice.bad_case),
        (_("In the worst past year ({year})", year=stay.worst_year), advice.worst_year_gain),
    ]
    assumed = _("assumed")
    costs = [(_(_COSTS[name]), cost) for name, cost in stay.costs.items()]
    return SeasonWords(
        advice.stores,
        _lead(language, advice, stay),
        call,
        None if advice.stores else _("If you held all of it to {day}:", day=values["day"]),
        [(label, signed(gain)) for label, gain in outcomes],
        support,
        [*_notes(language, advice), " ".join(evidence_words(language, advice))],
        [
            (label, rupees(cost))
            for label, cost in ((_("Price now"), stay.price_now), *costs, (_("Price needed"), stay.needed))
        ],
        [
            (_(FIGURES[each.code]), amount(each.figure) + ("" if each.source else f" ({assumed})"), each.source)
            for each in advice.assumptions
        ],
    )


def _lead(language: Language, advice: SeasonAdvice, stay: Stay) -> list[str]:
    _ = language.say
    need = {"day": language.day(stay.day, "d MMMM"), "cost": rupees(stay.needed - stay.price_now)}
    need["needed"] = rupees(stay.needed)
    if advice.in_store:
        cost = _("Keeping it to {day} costs {cost} a quintal more, so you need {needed}.", **need)
    else:
        cost = _("Storing to {day} costs {cost} a quintal, so you need {needed}.", **need)
    return [
        cost,
        _(
            "The price rose enough for that in {count} of {total} past years.",
            count=stay.years_beaten,
            total=len(advice.years),
        ),
        _(
            "Likely {likely}, between {low} and {high}.",
            likely=rupees(stay.likely),
            low=rupees(stay.low),
            high=rupees(stay.high),
        ),
    ]


def _notes(language: Language, advice: SeasonAdvice) -> list[str]:
    _, cash, notes = language.say, rupees(advice.pledge_cash), []
    # What `kalbhav backtest-season` finds.
    if advice.dry:
        notes.append(_("For dry crops like this one, holding has more often lost than gained, after the costs."))
    elif advice.stores:
        notes.append(
            _("In replays of past years this advice often lost money. In a year of glut, nearly every lot lost.")
        )
    if advice.pledged:
        notes.append(_("These costs count on a pledge loan, which gives about {cash} today.", cash=cash))
    elif advice.pledge_cash:
        notes.append(
            _("If you hold it in a registered warehouse, a pledge loan could give about {cash} today.", cash=cash)
        )
    if advice.stores:
        notes.append(_("Ask again each month, and say that it is in store. What you have spent is then left out."))
    return notes
