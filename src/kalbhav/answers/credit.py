"""Whose data is shown. The Government Open Data License asks for the provider, source, licence and URL beside it."""

from collections.abc import Callable

SIMULATED_NOTICE = "SIMULATED prices: invented for demonstration, not from any real market."

_NAMES = {
    "sites": "https://agmarknet.gov.in, https://data.gov.in",
    "licence": "Government Open Data License - India",
    "weather": "https://open-meteo.com (CC BY 4.0)",
}


def credit(simulated: bool, say: Callable[..., str] = str.format) -> str:
    """In English, or in a language whose `say` is given."""
    _ = say
    if simulated:
        sentences = [_("Prices: simulated, in the form of Agmarknet's.")]
    else:
        sentences = [
            _("Prices: Agmarknet, Directorate of Marketing and Inspection, Government of India."),
            _("Source: {sites}. Licence: {licence}.", **_NAMES),
            _("Weather, if used: {weather}.", **_NAMES),
        ]
    return " ".join([*sentences, _("Places: GeoNames (CC BY 4.0) and India Post.")])
