"""What a farmer is told about one lot, and in which order. The page, the API and the command line only lay it out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from kalbhav.advice.codes import Action, Caution, Compared
from kalbhav.advice.english import SENTENCES
from kalbhav.advice.notes import Note
from kalbhav.advice.results import Advice, Candidate, Plan
from kalbhav.answers.language.advice_words import in_words
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import amount, rupees, signed
from kalbhav.answers.receipts import ReceiptRow, quantity_in_words, receipt_rows
from kalbhav.answers.season_advice import SeasonWords, season_words
from kalbhav.names.local import Locality

# These stand right under the headline, since they change what it means.
_MARKS = (Caution.SIMULATED, Caution.OLD_FORECAST)
_QUESTIONS = (Caution.DOUBTFUL_QUANTITY, Caution.DOUBTFUL_OFFER)
_OTHER_PLANS = 4
_OTHER_MARKETS = 6


@dataclass(frozen=True)
class Remark:
    code: str
    text: str


@dataclass(frozen=True)
class Figure:
    label: str
    text: str


@dataclass(frozen=True)
class Alternative:
    title: str
    reason: str  # why it was not advised
    figures: list[Figure]


@dataclass(frozen=True)
class Told:
    headline: str
    marks: list[Remark]
    questions: list[Remark]  # about a figure that looks like another unit
    offer: str | None  # the verdict on it
    quantity: str
    receipt: list[ReceiptRow]  # the last row is the sum
    figures: list[Figure]  # against selling now, or against the offer that is turned down
    compared: str
    cautions: list[Remark]
    other_plans: list[Alternative]
    other_markets: list[Alternative]  # that no plan was valued for
    assumed: list[str]
    season: SeasonWords | None = None  # holding for months, for a crop that is stored


def tell(
    language: Language,
    advice: Advice,
    spellings: Mapping[str, Locality],
    word: Callable[[Note], str] | None = None,
) -> Told:
    """`word` spells a note, where the language's own way will not do."""
    word = word or partial(in_words, language, spellings=spellings)
    acts = advice.plan is not advice.now

    def place(market: str) -> str:
        return language.places.local(market, spellings.get(market, ()))

    def remarks(wanted: Callable[[str], bool]) -> list[Remark]:
        return [Remark(each.code, word(each)) for each in advice.cautions if wanted(each.code)]

    compared = list(map(word, advice.compared))
    if not acts and any(each.code in (Compared.LATER_DAYS, Compared.OTHER_MARKETS) for each in advice.compared):
        compared.append(language.say("Nothing that was compared brings a clear gain."))
    valued = {plan.series_id for plan in advice.plans}
    unvalued = [each for each in advice.candidates if each.series_id not in valued][:_OTHER_MARKETS]
    return Told(
        headline=word(advice.headline),
        marks=remarks(_MARKS.__contains__),
        questions=remarks(_QUESTIONS.__contains__),
        offer=word(advice.offer) if advice.offer else None,
        quantity=quantity_in_words(language, advice),
        receipt=receipt_rows(language, advice, place),
        figures=_figures(language, advice),
        compared=" ".join(compared),
        cautions=remarks(lambda code: code not in _MARKS + _QUESTIONS),
        other_plans=[_other_plan(language, plan, place) for plan in _best_others(advice)],
        other_markets=[_other_market(language, each, place) for each in unvalued],
        assumed=list(map(word, advice.defaults)),
        season=season_words(language, advice.season, advice.last_price) if advice.season else None,
    )


def _figures(language: Language, advice: Advice) -> list[Figure]:
    if advice.plan is not advice.now:
        selling_now = Figure(language.say("Selling now brings about"), rupees(advice.now.likely_net))
        return [selling_now, *_against_selling_now(language, advice.plan)]
    return [
        Figure(language.say("Chance of getting less than the offer"), _odds(language, 1 - plan.outcome.chance_worse))
        for plan in advice.plans
        if plan.action is Action.TAKE_OFFER
    ]


def _best_others(advice: Advice) -> list[Plan]:
    """For each market, its best plan on another day than the advised one. The own market's comes first."""
    best: dict[str, Plan] = {}
    for plan in sorted(advice.plans, key=lambda plan: (plan.series_id != advice.series_id, -plan.likely_gain)):
        if plan.action is not Action.TAKE_OFFER and (plan.series_id, plan.day) != (
            advice.plan.series_id,
            advice.plan.day,
        ):
            best.setdefault(plan.series_id, plan)
    return list(best.values())[:_OTHER_PLANS]


def _other_plan(language: Language, plan: Plan, place: Callable[[str], str]) -> Alternative:
    details = [place(plan.market), language.day(plan.day, "EEE, d\xa0MMM")]
    details += [language.say("{count} km", count=amount(plan.km, 0))] if plan.km else []
    if plan.action is Action.SPLIT:
        details.append(language.say_n("{count} quintal", "{count} quintals", plan.quintals))
    return Alternative(" · ".join(details), language.say(SENTENCES[plan.verdict]), _against_selling_now(language, plan))


def _other_market(language: Language, market: Candidate, place: Callable[[str], str]) -> Alternative:
    title = f"{place(market.market)} · {language.say('{count} km', count=amount(market.km, 0))}"
    reason = (
        language.say(SENTENCES[market.ruled_out]) if market.ruled_out else language.say("leaves less than the others")
    )
    figures = [Figure(f"{language.say('Last price')}, {language.day(market.last_day)}", rupees(market.last_price))]
    if market.usual_premium and market.usual_premium > 0:
        figures.append(Figure(language.say("What that market usually pays more"), rupees(market.usual_premium)))
    return Alternative(title, reason, figures)


def _against_selling_now(language: Language, plan: Plan) -> list[Figure]:
    return [
        Figure(language.say("Likely gain over selling now"), signed(plan.likely_gain)),
        Figure(language.say("Chance of doing worse"), _odds(language, plan.outcome.chance_worse)),
        Figure(language.say("In a bad case (1 in 10)"), signed(plan.outcome.bad_case)),
    ]


def _odds(language: Language, chance: float) -> str:
    return language.say("under 1 in 10") if chance < 0.05 else language.say("{count} in 10", count=round(10 * chance))
