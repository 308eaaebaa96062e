"""A table of a language's words for a speaker to check."""

from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import home_of

app = typer.Typer()
translations = typer.Typer(no_args_is_help=True, help="Have a speaker check a language, and take in the corrections.")
app.add_typer(translations, name="translations")


@translations.command()
def export(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(dir_okay=False, help="A file name that ends in .xlsx or .csv.")],
    language: Annotated[str, typer.Option(help="Such as te or Telugu.")],
) -> None:
    """Write every sentence, crop and place with its translation and where it appears."""
    from kalbhav.answers.language.catalogs import check_language, corrections_folder
    from kalbhav.answers.language.review import write_review

    count = write_review(out, check_language(language), corrections_folder(home_of(context)))
    print(f"Wrote {out}: {count:,} rows, model-translated but for your corrections.")
    print("Change only the column `translation`, keep what is in {curly brackets}, then `kalbhav translations import`.")


@translations.command("import")
def import_table(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An exported table, or some of its rows.")],
) -> None:
    """Keep the table's changed translations in the home folder, where they win over the shipped ones."""
    from kalbhav.answers.language.catalogs import corrections_folder
    from kalbhav.answers.language.review import import_review
    from kalbhav.tables.cells import quoted

    folder = corrections_folder(home_of(context))
    code, changed, unknown = import_review(file, folder)
    if unknown:
        print(f"Rows left out, since this version has no such source: {len(unknown)}, such as {quoted(unknown[0])}.")
    if changed:
        print(f"Translations changed: {changed}. They are in {folder / code}. Restart the server to show them.")
    else:
        print("No translation was changed.")
