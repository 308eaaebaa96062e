from datetime import date
from types import SimpleNamespace

from kalbhav.answers.language.numbers import signed
from kalbhav.cli.forecast_text import _move
from kalbhav.reports.page import figure


def test_a_table_figure_that_rounds_to_zero_has_no_minus():
    assert [figure(-0.2), figure(-0.0004, ".1%"), figure(-1234.4)] == ["0", "0.0%", "−1,234"]


def test_a_gain_has_a_sign_unless_it_rounds_to_nothing():
    assert list(map(signed, (123456, 0.4, -0.4, -1234))) == ["+₹1,23,456", "₹0", "₹0", "−₹1,234"]


def test_a_case_whose_fall_rounds_to_zero_has_no_minus():
    moves = [SimpleNamespace(day=date(2024, 7, 1), change=change, direction="steady") for change in (-0.0002, -0.02)]
    assert [_move(move)[1] for move in moves] == ["+0.0%", "-2.0%"]
