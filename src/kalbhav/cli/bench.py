"""`kalbhav bench`: build a benchmark, run a model on it, score it and report."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kalbhav.cli.common import (
    SIMULATED_NOTICE,
    AsJson,
    ModelName,
    ModelSettings,
    date_option,
    home_of,
    parse_settings,
    print_json,
    printing_aside,
)
from kalbhav.runtime.errors import KalbhavError

if TYPE_CHECKING:
    from kalbhav.bench import Benchmark

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Build a benchmark like MandiBench, run models on it and score them.")
app.add_typer(group, name="bench")

_MAX_DIFFERENCES_SHOWN = 100

Root = Annotated[Path, typer.Argument(help="A folder in MandiBench's layout.")]
Baseline = Annotated[
    str | None, typer.Option(metavar="MODEL", help="The model in forecasts/ to count wins against. Default: chronos2.")
]


def _open(root: Path) -> "Benchmark":
    from kalbhav.bench import Benchmark
    from kalbhav.runtime.progress import note

    bench = Benchmark(root)
    windows = bench.window_table
    note(f"{len(windows):,} windows of {windows['series_id'].n_unique():,} series.")
    if bench.splits.simulated:
        note(SIMULATED_NOTICE)
    for assumption in bench.assumptions:
        note(f"Assumed: {assumption}")
    return bench


@group.command()
def build(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(help="A new folder for the benchmark.")],
    first_origin: Annotated[date | None, date_option("The first origin. Default: as late as the prices allow.")] = None,
    months: Annotated[
        int | None, typer.Option(min=1, max=600, help="How many monthly origins. Default: 11 if they fit.")
    ] = None,
    origin: Annotated[list[date] | None, date_option("An origin, in place of monthly ones. May be repeated.")] = None,
    heldout: Annotated[
        list[str] | None,
        typer.Option(metavar="STATE", help="A state to hold out, or none. May be repeated. Default: MandiBench's."),
    ] = None,
    history_months: Annotated[
        int | None, typer.Option(min=0, max=600, help="The history that a series must have. Default: 24 if it fits.")
    ] = None,
    min_recent_days: Annotated[int, typer.Option(min=1, help="The trading days it must have in two years.")] = 1,
) -> None:
    """Write the archive out as a benchmark in MandiBench's layout."""
    from kalbhav.archive import Archive
    from kalbhav.bench.build import Recipe, build_benchmark
    from kalbhav.bench.catalog import Inclusion

    states = [state for state in heldout if state.lower() != "none"] if heldout else None
    inclusion = Inclusion(Inclusion.history_months if history_months is None else history_months, min_recent_days)
    recipe = Recipe(first_origin, months, origin or (), states, inclusion, fit_history=history_months is None)
    build_benchmark(Archive(home_of(context)), out, recipe)
    origins = _open(out).splits.origins
    print(f"Wrote {out}, with {len(origins)} origins from {origins[0]}. Its README.md says what was left out.")


@group.command()
def evaluate(
    root: Root,
    submission: Annotated[Path | None, typer.Option(help="Forecasts to score: Parquet or CSV, or a folder.")] = None,
    name: Annotated[str | None, typer.Option(help="The submission's name. Default: that of its file.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write all the scores to this .csv or .parquet.")] = None,
    write_windows: Annotated[Path | None, typer.Option(help="Write the windows to this .csv or .parquet.")] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A model in forecasts/, a submission or a model to run. Default: chronos2."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a submission or, given none, check that the folder's forecasts reproduce its leaderboard."""
    from kalbhav.bench.leaderboard import differences, stored_leaderboard
    from kalbhav.bench.rivals import find_rival, score_against
    from kalbhav.bench.run_record import submission_name
    from kalbhav.cli.bench_text import intervals_table, summary_table
    from kalbhav.cli.text_table import text_table
    from kalbhav.runtime.progress import note
    from kalbhav.tables.writing import check_table_path, write_table

    for path in filter(None, (out, write_windows)):
        check_table_path(path)
    if name and not submission:
        raise KalbhavError("--name names a submission. Give --submission too, or leave --name out.")
    bench = _open(root)
    document: dict = {"windows": len(bench.window_table), "assumptions": bench.assumptions}
    lines = []
    if write_windows:
        write_table(bench.window_table.drop("row"), write_windows)
        lines.append(f"Wrote the windows to {write_windows}.")
    if submission or out or not write_windows:
        stored = None if submission else stored_leaderboard(bench)
        if submission:
            by_model = {name or submission_name(submission): bench.window_scores(bench.read(submission))}
        else:
            by_model = {model: bench.scores_of(model) for model in bench.models}
        with printing_aside():
            rival = find_rival(bench, baseline)
        if rival is None:
            note("win_rate is empty, as forecasts/ has no chronos2. Name another, such as --baseline last_value.")
        scores, intervals = score_against(bench.window_table, by_model, rival)
        if out:
            write_table(scores, out)
        document["scores"] = scores.to_dicts()
        lines.append(summary_table(scores))
        if rival and intervals is not None:
            document |= {"baseline": rival.name, "intervals": intervals.to_dicts()}
            lines.append("\n" + intervals_table(intervals, rival.name))
        if stored is not None:
            cells = differences(stored, scores)
            document |= {"reproduced": cells.is_empty(), "differences": cells.to_dicts()}
            lines.append("\nREPRODUCED" if cells.is_empty() else "\n" + text_table(cells, 8, _MAX_DIFFERENCES_SHOWN))
    if as_json:
        print_json(document)
    else:
        print("\n".join(lines))
    if document.get("differences"):
        raise KalbhavError(
            f"The forecasts do not give the stored leaderboard: {len(document['differences']):,} cells differ. "
            "Restore the changed files, or publish a model again to rewrite the leaderboard."
        )


@group.command()
def run(
    context: typer.Context,
    root: Root,
    model: ModelName,
    out: Annotated[Path | None, typer.Option(help="The run's folder. Default: under runs/ in the home folder.")] = None,
    settings: ModelSettings = None,
    name: Annotated[str | None, typer.Option(help="A label for this variant. Default: the model's name.")] = None,
    covariates: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of covariates.")] = None,
    publish: Annotated[bool, typer.Option("--publish", help="Add the model to ROOT and its leaderboard.")] = False,
    parallel: Annotated[bool, typer.Option("--parallel", help="Forecast several origins at once.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the run that --out holds.")] = False,
    baseline: Baseline = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, forecast every origin and score it. An interrupted run resumes."""
    from kalbhav.bench import leaderboard
    from kalbhav.bench.run import run_model
    from kalbhav.cli.bench_text import run_summary, summary_table

    bench = _open(root)
    name = name or model
    out = out or home_of(context).root / "runs" / bench.root.resolve().name / leaderboard.folder_name(name)
    with printing_aside():
        record = run_model(
            bench,
            model,
            out,
            parse_settings(settings),
            name=name,
            covariates_folder=covariates,
            parallel=parallel,
            restart=restart,
        ).document()
    quantiles = bench.read(out)
    if publish:
        scores = leaderboard.publish(bench, quantiles, name, baseline)
    else:
        scores = bench.score_table(quantiles, name, baseline)
    if as_json:
        print_json(record | {"out": str(out), "published": publish, "scores": scores.to_dicts()})
    else:
        print(summary_table(scores), run_summary(record, out), sep="\n\n")
        if publish:
            print(f"Published to {root}.")


@group.command()
def report(
    root: Root,
    out: Annotated[Path, typer.Argument(help="The HTML page to write.")],
    submission: Annotated[list[Path] | None, typer.Option(help="More forecasts to compare. May be repeated.")] = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name for each submission, in the same order.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="MODEL", help="The model to measure skill against. Default: chronos2.")
    ] = None,
) -> None:
    """Write one self-contained page that compares the folder's models and any submissions."""
    from kalbhav.bench.comparison import named_submissions
    from kalbhav.bench.report import write_benchmark_report

    if out.suffix.lower() not in (".html", ".htm"):
        raise KalbhavError(f"The report is a web page, so end its name in .html, not {out.name!r}.")
    bench = _open(root)
    write_benchmark_report(bench, out, named_submissions(bench, submission or [], name or []), baseline)
    print(f"Wrote {out}.")
