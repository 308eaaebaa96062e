"""One forecast as a short message, with all that its page warns of."""

from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.addresses import slug
from kalbhav.answers.catalog import Listing, local_name
from kalbhav.answers.caveats import caveat_label
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.answers.language.price_words import per
from kalbhav.outlook import Outlook


def lasting_path(listing: Listing) -> str:
    """The address of this very variety. That of its market and crop goes to whichever is most traded at the time."""
    return f"forecast/{slug(listing.series_id)}.html"


def forecast_message(language: Language, outlook: Outlook, listing: Listing, today: date) -> str:
    week = facts.day_ahead(outlook, listing, today, facts.A_WEEK)
    crop = local_name(language, listing.crop)
    variety = language.crops.local(listing.variety) if listing.variety else crop
    named = crop if variety == crop else f"{crop} ({variety})"
    sentences = [language.say("SIMULATED prices.")] if outlook.simulated else []
    if facts.is_stale(outlook, today):
        sentences.append(language.say("Old forecast, from {date}.", date=language.day(outlook.origin, "d MMM y")))
    sentences += [f"({caveat_label(language, caveat)})" for caveat in listing.caveats]
    forecast = language.say(
        "{crop}, {market}: Rs {last} {unit} on {last_day}. Likely on {day}: Rs {likely} ({low}-{high}).",
        crop=named,
        market=local_name(language, listing.market),
        last=grouped(listing.last_price),
        unit=per(language, listing.unit),
        last_day=language.day(listing.last_day, "d MMM y"),
        day=language.day(week.day),
        **{name: grouped(getattr(week, name)) for name in ("likely", "low", "high")},
    )
    return " ".join([*sentences, forecast])
