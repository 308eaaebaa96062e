import errno
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from kalbhav import __version__
from kalbhav.cli import (
    advice,
    archive,
    bench,
    demo,
    forecast,
    importing,
    overview,
    places,
    room,
    season,
    service,
    study,
    translations,
    undoing,
    watch,
    web,
)
from kalbhav.cli.audiences import ByAudience
from kalbhav.cli.repeats import CheckingRepeats
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

_CLUSTER_VARIABLE = "KALBHAV_CLUSTER"
_DISK_FULL = "The disk is full. Free some room, and run the command again."


class _Commands(ByAudience, CheckingRepeats):
    pass


# Locals stay out of tracebacks, because they may hold a key.
app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    demo,
    importing,
    undoing,
    archive,
    places,
    forecast,
    season,
    advice,
    overview,
    room,
    watch,
    service,
    web,
    translations,
    bench,
    study,
):
    app.add_typer(commands.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kalbhav {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    home: Annotated[
        Path | None, typer.Option(envvar="KALBHAV_HOME", file_okay=False, help="The folder that holds all state.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(envvar=_CLUSTER_VARIABLE, metavar="ADDRESS", help="A Dask scheduler for long work.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Forecast India's mandi prices 30 days ahead, show the past cases behind them, and advise to sell or store."""
    context.obj = Home.at(home)
    if cluster is not None:
        os.environ[_CLUSTER_VARIABLE] = cluster  # for the night that `serve --schedule` starts
    if cluster:
        from kalbhav.runtime.parallel import using_cluster

        context.with_resource(using_cluster(cluster))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows redirects output in a code page that has no Hindi. Flushing each line lets a closed pipe end quietly.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(arguments, prog_name="kalbhav")
    except (KalbhavError, OSError) as error:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        print(f"Error: {_DISK_FULL if is_full else error}", file=sys.stderr)
        sys.exit(1)


def run() -> None:
    """`main` as a whole process. Most of a short command is imports, whose objects the collector would sift in vain."""
    gc.set_threshold(200_000)
    try:
        main()
    finally:
        gc.freeze()
