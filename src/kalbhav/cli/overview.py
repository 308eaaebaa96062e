from typing import Annotated

import typer

from kalbhav.answers.credit import credit
from kalbhav.cli.common import SIMULATED_NOTICE, AsJson, Origin, home_of, print_json, printing_aside

app = typer.Typer()


@app.command()
def overview(
    context: typer.Context,
    commodity: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A crop, for its price in each state. May be repeated.")
    ] = None,
    state: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A state, or India. May be repeated.")] = None,
    origin: Origin = None,
    history_days: Annotated[int, typer.Option(min=0, max=730, help="How many days of past prices --json gives.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show each crop's wholesale price in a state or in India, and what is rising and falling."""
    from kalbhav.answers.regional import all_regional, is_india, overview_document
    from kalbhav.cli.overview_text import overview_text
    from kalbhav.forecasting.forecaster import Forecaster
    from kalbhav.forecasting.home_regional import regional_of
    from kalbhav.runtime.settings import load_settings

    home = home_of(context)
    settings = load_settings(home)
    forecaster = Forecaster(home, origin, settings.model, settings.model_settings or None)
    named = [name for name in state or () if not is_india(name)]
    states: set[str | None] = {None} if len(named) < len(state or ()) else set()
    wanted = forecaster.find(None, commodity, None if states else named)
    states |= set(forecaster.find(None, None, named)["state"]) if named else set()
    keys = set(wanted["commodity_key"])
    with printing_aside():
        chosen = all_regional(regional_of(forecaster, keys), keys, states)
    first_day, simulated = forecaster.history.origin, forecaster.history.simulated
    if as_json:
        print_json({"origin": first_day, "simulated": simulated} | overview_document(chosen, history_days))
        return
    if not (commodity or state):
        chosen = [one for one in chosen if one.state is None] or chosen
    print("\n\n".join([*[SIMULATED_NOTICE] * simulated, overview_text(chosen, first_day), credit(simulated)]))
