from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import SIMULATED_NOTICE, home_of

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    schedule: Annotated[bool, typer.Option("--schedule", help="Also fetch and forecast every night.")] = False,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes that answer; one a core is enough.")] = 1,
) -> None:
    """Serve the pages and the API."""
    from contextlib import ExitStack

    from kalbhav.web import server

    home = home_of(context)
    # The port first: a second server started by mistake must not also start a second night.
    with server.listen(host, port) as listener, ExitStack() as running:
        if schedule:
            from kalbhav.service import schedule as nights

            running.callback(nights.start(home).shutdown, wait=False)
        server.run(home, listener, workers)


@app.command()
def site(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(file_okay=False, help="The folder to write.")],
    language: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this language, such as hi. May be repeated.")
    ] = None,
    state: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this state. May be repeated.")] = None,
    commodity: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this commodity. May be repeated.")
    ] = None,
) -> None:
    """Write the read-only pages for any static host."""
    from kalbhav.web.site import write_site

    written = write_site(home_of(context), out, language or (), state or (), commodity or ())
    if written.simulated:
        print(SIMULATED_NOTICE)
    print(f"Wrote {written.files:,} files to {out}, and removed {written.removed:,} that an earlier run wrote.")
