from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from kalbhav.cli.common import SIMULATED_NOTICE, AsJson, date_option, home_of, parse_settings, print_json
from kalbhav.runtime.errors import KalbhavError

app = typer.Typer()


@app.command()
def study(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(dir_okay=False, help="The report to write.")] = Path("study.html"),
    commodity: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="May be repeated. By default, the six with the most markets."),
    ] = None,
    markets: Annotated[
        str | None, typer.Option(metavar="N|all", help="How many of each commodity's markets to test.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Draws the markets and grows the trees.")] = None,
    validate_from: Annotated[date | None, date_option("The first day of cross-validation.")] = None,
    test_from: Annotated[date | None, date_option("The test's first day. By default the paper's, if covered.")] = None,
    test_to: Annotated[date | None, date_option("The test's last day.")] = None,
    second_source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The source for Table 2. By default, all outside Agmarknet.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Another setting, such as nearest=2,5,10.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write every test prediction to this .parquet or .csv.")
    ] = None,
    work: Annotated[
        Path | None, typer.Option(file_okay=False, help="Where finished work is kept. By default, in the home folder.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the finished work of an earlier run.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rerun the experiments of the paper on interpretable produce forecasts, and write an HTML report."""
    from kalbhav.archive import Archive
    from kalbhav.study.design import Design
    from kalbhav.study.experiments import run_study
    from kalbhav.study.report import write_study_report
    from kalbhav.study.second_source import split_sources
    from kalbhav.study.summary import as_document, verdicts
    from kalbhav.tables.writing import check_table_path, write_table

    options = {
        "commodities": commodity,
        "markets": markets,
        "seed": seed,
        "validate_from": validate_from,
        "test_from": test_from,
        "test_to": test_to,
        "second_source": second_source,
    }
    design = Design.checked(parse_settings(settings) | {k: v for k, v in options.items() if v is not None})
    if out.suffix.lower() != ".html":
        raise KalbhavError(f"The report is a web page, so {out.name!r} will not do. End its name in .html.")
    if predictions:
        check_table_path(predictions)
    home = home_of(context)
    official, second = split_sources(Archive(home), design.second_source)
    results = run_study(official, design, work or home.root / "study", second, restart)
    write_study_report(results, out)
    if predictions:
        write_table(results.all_predictions(), predictions)

    if as_json:
        print_json({"report": str(out), **as_document(results)})
        return
    if official.simulated:
        print(SIMULATED_NOTICE)
    print(*verdicts(results.predictions), f"The report is in {out}.", sep="\n")
