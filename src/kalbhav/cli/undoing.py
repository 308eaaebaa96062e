"""Commands that list what was imported, and take it back."""

from typing import Annotated

import typer

from kalbhav.cli.common import AsJson, home_of, print_json

app = typer.Typer()


@app.command()
def imports(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="List every fetch too, and not only the newest.")] = False,
    as_json: AsJson = False,
) -> None:
    """List each import, fetch and undo with its number, files, options and counts."""
    from kalbhav.archive import Archive
    from kalbhav.archive.log_text import describe_log, log_document

    archive = Archive(home_of(context))
    log, warnings = archive.log(), archive.warnings()
    if as_json:
        print_json({"imports": log_document(log), "warnings": warnings})
    else:
        print("\n".join([*describe_log(log, every), *warnings]))


@app.command()
def undo(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(metavar="[N]", help="A number from `imports`. By default, the last import.")
    ] = None,
) -> None:
    """Withdraw an import. Nothing is deleted, and the undo can itself be undone."""
    from kalbhav.archive import Archive
    from kalbhav.archive.entries import FETCH
    from kalbhav.archive.log_text import describe_undo
    from kalbhav.release import live_release_id

    home = home_of(context)
    undone = Archive(home).undo(number)
    print("\n".join(describe_undo(undone)))
    if undone.affected and undone.affected.kind == FETCH and not undone.is_back:
        from kalbhav.service.fetching import reopen_days

        reopen_days(home, undone.affected)
        print(f"To read those days afresh: kalbhav fetch --since {undone.affected.first_day}")
    if live_release_id(home):
        print("The pages show the last release until the next night, or until you run `kalbhav daily --no-fetch`.")
    if any(home.models.glob("*")):
        print("If the model learnt from wrong prices, run `kalbhav train` first.")


def options_given(context: typer.Context) -> dict[str, str]:
    """The running command's options, as the log of imports records them."""
    values = ((option.opts[0], context.params.get(option.name or "")) for option in context.command.params)
    return {
        name: "" if value is True else ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in values
        if name.startswith("--") and value
    }
