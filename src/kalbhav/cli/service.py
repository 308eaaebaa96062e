from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import AsJson, date_option, home_of, print_json, printing_aside
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

app = typer.Typer()

States = Annotated[list[str] | None, typer.Option("--state", metavar="NAME", help="A state to fetch. May be repeated.")]
Commodities = Annotated[
    list[str] | None, typer.Option("--commodity", metavar="NAME", help="A commodity to fetch. May be repeated.")
]


@app.command()
def init(
    context: typer.Context,
    states: States = None,
    commodities: Commodities = None,
    language: Annotated[str | None, typer.Option(help="The pages' default language, such as hi or Hindi.")] = None,
) -> None:
    """Write the settings file, and say what to do next."""
    from kalbhav.service.setting_up import set_up

    print(set_up(home_of(context), states or [], commodities or [], language))


@app.command()
def fetch(
    context: typer.Context,
    since: Annotated[date | None, date_option("Go back to this day. If stopped, the same command resumes.")] = None,
    states: States = None,
    commodities: Commodities = None,
) -> None:
    """Fetch prices and arrivals into the archive: the last week and any gap, or all since a day."""
    from kalbhav.service.acquiring import fetch

    intake = fetch(home_of(context), since, states or [], commodities or [])
    print("\n".join(intake.lines()))
    if intake.problems:
        raise KalbhavError("\n".join(intake.problems))


@app.command()
def check_services(context: typer.Context) -> None:
    """Try each live service and report address once. Nothing is stored."""
    from kalbhav.service.probing import probe_services

    failed = []
    for probe in probe_services(home_of(context)):
        print(f"{'ok    ' if probe.works else 'FAILED'}  {probe.name}: {probe.finding}", flush=True)
        failed += [] if probe.works else [probe.name]
    if failed:
        raise KalbhavError(f"These do not work from here: {'; '.join(failed)}. Until they do, put files in the inbox.")


@app.command()
def daily(
    context: typer.Context,
    no_fetch: Annotated[
        bool, typer.Option("--no-fetch", help="Call no price service. The inbox is still read.")
    ] = False,
    origin: Annotated[date | None, date_option("The first forecast day.")] = None,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="If tonight's run is done, only retry a sheet. For cron.")
    ] = False,
    accept_fewer: Annotated[
        bool, typer.Option("--accept-fewer", help="Publish even with far fewer series than the live release.")
    ] = False,
    as_json: AsJson = False,
    accept_levels: Annotated[
        bool, typer.Option("--accept-levels", help="Publish even if many prices are at quite another level.")
    ] = False,
) -> None:
    """Run the night: acquire, clean, predict, archive, check and publish, report."""
    from kalbhav.runtime.settings import load_settings
    from kalbhav.service.lock import is_running
    from kalbhav.service.schedule import is_due

    home = home_of(context)
    if if_due and no_fetch:
        raise KalbhavError("--if-due is for the night that fetches. Leave out one of --if-due and --no-fetch.")
    if if_due and ((running := is_running(home)) or not is_due(home)):
        if not running:
            _send_what_waits(home)
        return print_json(None) if as_json else None

    from kalbhav.service.night import run_night

    settings = load_settings(home).model_copy(update={"min_series_share": 0} if accept_fewer else {})
    with printing_aside():
        report = run_night(home, settings, fetch=not no_fetch, origin=origin, accept_levels=accept_levels)
    if as_json:
        print_json(report.document())
    else:
        print(f"{report.title}\n{report.details}")
    if report.cause:
        raise KalbhavError(report.cause)
    return None


def _send_what_waits(home: Home) -> None:
    from kalbhav.runtime import clock
    from kalbhav.service.outbox import Outbox

    if Outbox.of(home).is_waiting(clock.today()):
        from kalbhav.runtime.progress import note
        from kalbhav.runtime.settings import load_settings
        from kalbhav.service.lock import sole_run
        from kalbhav.service.sending import send_sheet

        with sole_run(home):
            sent = send_sheet(home, load_settings(home), pauses=[0])
        for line in sent.notes + sent.problems:
            note(line)


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Show the archive's age, the live release, the last run and the track record."""
    from kalbhav.service.overview import describe, overview

    document = overview(home_of(context))
    if as_json:
        print_json(document)
    else:
        print(describe(document))


@app.command()
def backup(context: typer.Context, out: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy the quotes, models, live release, track record and logs into a folder. It holds no key or password."""
    from kalbhav.service.backup import back_up

    back_up(home_of(context), out)
    print(f"Backed up to {out}. Keep the keys, report_to, sheet_to and database_url yourself: they are not in it.")


@app.command()
def restore(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder that `backup` wrote.")],
) -> None:
    """Fill a new home folder from a backup."""
    from kalbhav.service.backup import restore

    home = home_of(context)
    for path in restore(home, folder):
        print(f"Kept your {path}, which differs from the one in the backup.")
    print(f"Restored into {home.root}. Check the key, report_to and sheet_to in {home.settings}.")
