"""`kalbhav init`."""

from collections.abc import Sequence

from kalbhav.answers.language.catalogs import check_language
from kalbhav.names.aliases import load_aliases
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import load_settings
from kalbhav.service.inbox import prepare_inbox
from kalbhav.service.selecting import state_spellings
from kalbhav.service.settings_file import write_settings
from kalbhav.sources.services.data_gov import HOW_TO_GET_A_KEY


def set_up(home: Home, states: Sequence[str], commodities: Sequence[str], language: str | None) -> str:
    """Write what was given into the settings, and return what the operator should do next."""
    aliases = load_aliases(home.aliases)
    given = {
        "states": [aliases.state_label(state_spellings(typed, aliases)[0]) for typed in states],
        "commodities": list(commodities),
        "language": language and check_language(language),
    }
    write_settings(home, {name: value for name, value in given.items() if value})
    template = prepare_inbox(home)
    settings = load_settings(home)
    crops, places = ", ".join(settings.commodities) or "all commodities", ", ".join(settings.states) or "all India"
    steps = [
        "kalbhav check-services",
        f"kalbhav fetch --since {clock.today().year - 3}-01-01    (years to learn from; or `kalbhav import FILE`)",
        "kalbhav watch add --market M --commodity C    (if you want a morning sheet)",
        "kalbhav serve --schedule    (the pages, and a new forecast each night)",
    ]
    if not settings.data_gov_key.get_secret_value():
        steps.insert(0, f"Get a data.gov.in key. {HOW_TO_GET_A_KEY}")
    return "\n".join(
        [
            f"Settings: {home.settings}",
            f"Fetching: {crops} in {places}",
            f"Inbox: price files put in {home.inbox} are imported each night.",
            f"For prices gathered by hand, fill in {template}",
            "Next:",
            *(f"  {number}. {step}" for number, step in enumerate(steps, 1)),
        ]
    )
