"""The whole study, from a history to its tables of predictions and errors."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import polars as pl

from kalbhav.history import History
from kalbhav.models import Model, create_model
from kalbhav.models.rfnn.crops import Crop
from kalbhav.study import rival, validation
from kalbhav.study.design import Design
from kalbhav.study.hidden_markets import ERROR_SCHEMA, HiddenTrial, hidden_origins, run_hidden_trial, without_markets
from kalbhav.study.imputer_errors import imputer_errors
from kalbhav.study.material import Material
from kalbhav.study.trials import FILLED, PREDICTION_SCHEMA, STRICT, Choice, Fold, Trial, run_trial
from kalbhav.study.workbook import Workbook


@dataclass(frozen=True, eq=False)
class Results:
    material: Material
    fingerprint: str  # of the prices that went in
    validation: pl.DataFrame  # each candidate's score
    choices: list[Choice]
    predictions: pl.DataFrame  # PREDICTION_SCHEMA, for the official markets
    second_predictions: pl.DataFrame  # the same for the second source
    imputer_errors: pl.DataFrame
    hidden_errors: pl.DataFrame

    def all_predictions(self) -> pl.DataFrame:
        """Both sources' predictions, told apart by `second_source`, and marked if the prices were simulated."""
        tables = ((self.predictions, False), (self.second_predictions, True))
        both = pl.concat(table.with_columns(second_source=second) for table, second in tables)
        return both.with_columns(simulated=self.material.history.simulated)


def run_study(
    history: History, design: Design, folder: Path, second: History | None = None, restart: bool = False
) -> Results:
    """Run every experiment, keeping finished work in `folder`. `second` holds the second source's prices alone."""
    create_model(design.model)  # A misspelt name should fail before the long work.
    material = Material.gather(history, design, second)
    stamp = material.stamp()
    study = _Study(material, Workbook(folder, stamp, restart))

    errors = study.imputer_errors()
    validated = study.validate()
    choices = validation.choose(validated, design)
    official, surveyed = study.test(choices)

    training = without_markets(material.history.before(material.periods.test_from), material.hidden)
    model = study.workbook.model(design.model, training)
    official = study.with_rival(model, material.history, official, "official markets")
    if material.second:
        surveyed = study.with_rival(model, material.second, surveyed, "the second source")
    scores = validation.validation_scores(validated)
    return Results(material, stamp["data"], scores, choices, official, surveyed, errors, study.hide(model))


def _joined(tables: list[pl.DataFrame], schema: pl.Schema = PREDICTION_SCHEMA) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=schema), *tables])


class _Study:
    def __init__(self, material: Material, workbook: Workbook) -> None:
        self.material, self.workbook = material, workbook
        self.design, self.periods = material.design, material.periods

    def imputer_errors(self) -> pl.DataFrame:
        crops = [sample.crop.before(self.periods.test_from) for sample in self.material.samples]
        job = partial(imputer_errors, list(dict.fromkeys([*self.design.imputers, "blind"])), self.design.seed)
        keys = [crop.commodity for crop in crops]
        return pl.concat(self.workbook.results("Imputers' errors", keys, job, crops.__getitem__))

    def validate(self) -> pl.DataFrame:
        candidates, tables = validation.candidates(self.design), []
        for sample, (start, end) in product(self.material.samples, validation.folds(self.design, self.periods)):
            fold = Fold(sample.crop.before(end), start, STRICT)
            tables += self._trials("Validating", fold, sample.crop.rows(sample.validated), candidates)
        return _joined(tables)

    def test(self, choices: list[Choice]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The predictions for the official markets, and those for the second source."""
        official, surveyed = [], []
        for sample, reading in product(self.material.samples, (FILLED, STRICT)):
            fold = Fold(sample.crop, self.periods.test_from, reading)
            official += self._trials("Testing", fold, sample.crop.rows(sample.tested), choices)
            if sample.second:
                surveyed += self._trials("Testing the second source's", fold, sample.second, choices, outside=True)
        return _joined(official), _joined(surveyed)

    def with_rival(self, model: Model, history: History, predictions: pl.DataFrame, whose: str) -> pl.DataFrame:
        name, questions = self.design.model, rival.questions(predictions)
        steps = list(questions.values())
        job = partial(rival.answer, name, model, history)
        answers = self.workbook.results(
            f"Forecasting {whose} with {name}", list(map(str, questions)), job, steps.__getitem__
        )
        return _joined([predictions, *answers])

    def hide(self, model: Model) -> pl.DataFrame:
        trials = [
            HiddenTrial(model, self.material.history, sample.crop.markets[sample.hidden], origin, self.design)
            for sample, origin in product(self.material.samples, hidden_origins(self.design, self.periods))
            if len(sample.hidden)
        ]
        keys = [f"{trial.hidden['commodity'][0]} {trial.origin}" for trial in trials]
        return _joined(
            self.workbook.results("Hiding markets", keys, run_hidden_trial, trials.__getitem__), ERROR_SCHEMA
        )

    def _trials(
        self, verb: str, fold: Fold, subjects: Crop, choices: list[Choice], outside: bool = False
    ) -> list[pl.DataFrame]:
        """One trial for each subject and imputer."""
        imputers = sorted({choice.imputer for choice in choices})
        units = list(product(imputers, range(len(subjects.markets))))

        def trial(position: int) -> Trial:
            imputer, row = units[position]
            wanted = [choice for choice in choices if choice.imputer == imputer]
            return fold.trial(subjects.rows([row]), wanted, self.design, outside)

        title = f"{verb} {fold.crop.commodity} from {fold.start}, {fold.reading}"
        keys = [f"{imputer} {subjects.markets['series_id'][row]}" for imputer, row in units]
        return self.workbook.results(title, keys, run_trial, trial)
