"""The public interface as lines of text. `python -m tests.promises.surface` prints today's."""

import inspect
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from kalbhav.cli.main import app
from kalbhav.models.registry import MODELS
from kalbhav.runtime.home import Home
from kalbhav.web.app import create_app

PACKAGES = ("", ".advice", ".archive", ".bench", ".covariates", ".evidence", ".models", ".places", ".release")
# The records, and each import path that the docs have named, under its released name.
RECORDS = {
    "kalbhav.bench.bootstrap": ("Interval", "bootstrap", "skill", "win_rate", "against"),
    "kalbhav.errors": ("KalbhavError",),
    "kalbhav.history": ("History", "Panel", "last_quotes"),
    "kalbhav.home": ("Home",),
    "kalbhav.library": ("forecast",),
    "kalbhav.library.results": ("Result", "Forecast", "Season", "Explanation", "LotAdvice"),
    "kalbhav.models.ensemble.network": ("ScaledNetwork",),
    "kalbhav.outlook": ("Outlook",),
    "kalbhav.parallel": ("map_jobs", "using_cluster"),
    "kalbhav.simulator": ("simulate",),
    "kalbhav.sources.files": ("read_file",),
    "kalbhav.study.blind_regression": ("BlindRegression",),
    "kalbhav.study.crops": ("Crop",),
    "kalbhav.study.design": ("Design", "Periods"),
    "kalbhav.study.experiments": ("Results", "run_study"),
    "kalbhav.study.imputation": ("Imputer", "imputer_named", "impute"),
    "kalbhav.study.intervals": ("Reach", "NeighbourIntervals", "tune_reach"),
    "kalbhav.study.learners": ("Learner", "LEARNERS"),
    "kalbhav.study.neighbours": ("Neighbours", "neighbour_weights", "describe_neighbours"),
    "kalbhav.study.report": ("Block", "write_study_report"),
    "kalbhav.study.scores": ("scores_by", "mean_scores"),
    "kalbhav.study.soft_impute": ("LowRank", "soft_impute", "SoftImpute"),
    "kalbhav.study.steps": ("step_means", "directions", "Examples", "make_examples", "next_features"),
    "kalbhav.study.trials": ("Choice", "Trial", "Fold", "run_trial", "split_examples"),
    "kalbhav.study.validation": ("folds", "candidates", "validation_scores", "choose"),
}


def commands(command, words):
    yield words
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            yield f"{words} {flag}{' (required)' if parameter.required else ''}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{words} {name}")


def names(name, value):
    yield name
    if inspect.isfunction(value) or (inspect.isclass(value) and inspect.isfunction(value.__init__)):
        for position, parameter in enumerate(inspect.signature(value).parameters.values()):
            if parameter.name != "self":
                place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"position {position}"
                yield f"{name}({parameter.name}) {place}{' (required)' if parameter.default is parameter.empty else ''}"
    if inspect.isclass(value):
        for member, inner in vars(value).items():
            if not member.startswith("_"):
                yield from names(f"{name}.{member}", inner) if inspect.isfunction(inner) else [f"{name}.{member}"]


def routes():
    with TemporaryDirectory() as folder:
        paths = create_app(Home(Path(folder))).openapi()["paths"]
    for path, methods in paths.items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            for parameter in operation.get("parameters", []):
                yield f"{method.upper()} {path} {parameter['name']}{' (required)' if parameter['required'] else ''}"


def surface():
    lines = {*commands(typer.main.get_command(app), "kalbhav"), *routes(), *(f"model {name}" for name in MODELS)}
    exported = {f"kalbhav{package}": import_module(f"kalbhav{package}").__all__ for package in PACKAGES}
    for module, members in (exported | RECORDS).items():
        for member in members:
            lines.update(names(f"{module}.{member}", getattr(import_module(module), member)))
    return lines


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
