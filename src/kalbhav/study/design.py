"""Everything that defines a study, as one checked record."""

from datetime import date, timedelta
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from kalbhav.forecasting.estimates import ESTIMATE_DAYS, FEWEST_QUOTES
from kalbhav.models import DEFAULT_MODEL
from kalbhav.models.rfnn.imputation import imputer_named
from kalbhav.models.rfnn.steps import LOOK_BACK
from kalbhav.runtime.errors import KalbhavError
from kalbhav.study import paper

Value = TypeVar("Value")


def _listed(values: Any) -> Any:
    """Take one value, or several with commas between, as well as a list."""
    if isinstance(values, str):
        values = [value.strip() for value in values.split(",")]
    return values if isinstance(values, list | tuple) else [values]


def _once_each(values: tuple) -> tuple:
    return tuple(dict.fromkeys(values))


Values = Annotated[tuple[Value, ...], BeforeValidator(_listed), Field(min_length=1), AfterValidator(_once_each)]


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    commodities: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()  # by default the six with the most markets
    test_from: date | None = None
    test_to: date | None = None
    validate_from: date | None = None
    second_source: str | None = None  # by default every source outside Agmarknet
    model: str = DEFAULT_MODEL  # stands in the strict tables, and forecasts the hidden markets
    seed: NonNegativeInt = 0

    markets: PositiveInt | Literal["all"] = 6  # tested, for each commodity
    validation_markets: PositiveInt | Literal["all"] = 1
    refit_days: PositiveInt = 168
    step_days: Values[PositiveInt] = paper.STEP_DAYS
    look_back: PositiveInt = LOOK_BACK
    train_steps: PositiveInt = 365  # how many of each market's newest steps are learnt from

    imputers: Values[str] = ("softimpute-5", "softimpute-20")
    nearest: Values[PositiveInt] = (2, 5)
    inverse_strengths: Values[PositiveFloat] = (0.01, 1.0)
    trees: Values[PositiveInt] = (25, 50)
    boosting_rates: Values[PositiveFloat] = (0.03, 0.1)
    adaboost_rates: Values[PositiveFloat] = (0.3, 1.0)
    coverage: Annotated[float, Field(gt=0, lt=1)] = 0.8

    hidden_markets: NonNegativeInt = 20  # for each commodity
    hidden_origins: PositiveInt = 7
    hidden_quotes: Values[Annotated[int, Field(ge=FEWEST_QUOTES, le=180)]] = (5, 10, 30, 90)
    hidden_silences: Values[Annotated[int, Field(ge=0, le=ESTIMATE_DAYS - 30)]] = (0, 7, 30, 90, 150)

    @classmethod
    def checked(cls, settings: dict[str, Any]) -> "Design":
        try:
            design = cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            if name not in cls.model_fields:
                raise KalbhavError(
                    f"The study has no setting {name!r}. It has: {', '.join(cls.model_fields)}."
                ) from None
            raise KalbhavError(f"The study's setting {name} cannot be {settings[name]!r}. {fault['msg']}.") from None
        for name in design.imputers:
            imputer_named(name)
        return design

    def periods(self, first_day: date, last_day: date) -> "Periods":
        """The dates for prices between two days. Those not set are the paper's, or as long and ending on the last."""
        test_span, validation_span = paper.TEST_TO - paper.TEST_FROM, paper.TEST_FROM - paper.VALIDATE_FROM
        if self.test_from:
            test_to = self.test_to or min(self.test_from + test_span, last_day)
        else:
            has_papers = first_day < paper.VALIDATE_FROM and last_day >= paper.TEST_TO
            test_to = self.test_to or (paper.TEST_TO if has_papers else last_day)
        test_from = self.test_from or test_to - test_span
        validate_from = self.validate_from or test_from - validation_span
        if not first_day < validate_from < test_from <= test_to <= last_day:
            raise KalbhavError(
                f"The study would validate from {validate_from} and test from {test_from} to {test_to}, but the prices "
                f"run from {first_day} to {last_day}. Import more, or give --validate-from, --test-from and --test-to "
                "in that order within them, leaving earlier prices to learn from."
            )
        return Periods(validate_from, test_from, test_to + timedelta(days=1))


class Periods(NamedTuple):
    validate_from: date
    test_from: date
    end: date  # the day after the test's last
