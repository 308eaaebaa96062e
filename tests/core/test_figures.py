from types import SimpleNamespace

import numpy as np

from kalbhav.cli.forecast_text import _change
from kalbhav.reports.page import figure


def test_a_table_figure_that_rounds_to_zero_has_no_minus():
    assert [figure(-0.2), figure(-0.0004, ".1%"), figure(-1234.4)] == ["0", "0.0%", "−1,234"]


def test_a_case_whose_fall_rounds_to_zero_has_no_minus():
    case = SimpleNamespace(outcomes=np.array([0.998, 0.98]))
    assert [_change(case, slice(0, 1)), _change(case, slice(0, 2))] == ["+0%", "-2%"]
