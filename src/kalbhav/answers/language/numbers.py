"""Numbers as India writes them. Digits are the ones on banknotes and phones, in every language."""

from collections.abc import Callable

from babel import Locale
from babel.numbers import format_decimal

from kalbhav.tables.typed import read_number as read_number

KG_PER_QUINTAL = 100
_INDIA = Locale("en", "IN")


def grouped(value: float, decimals: int = 0) -> str:
    """12,34,567"""
    if 0 < value < 99_999:  # nearly every price, and grouped as in English
        return f"{value:,.{decimals}f}"
    whole, point, fraction = f"{abs(value):.{decimals}f}".partition(".")
    return ("−" if round(value, decimals) < 0 else "") + format_decimal(int(whole), locale=_INDIA) + point + fraction


def amount(value: float, decimals: int = 2) -> str:
    """With decimals only where the value has them."""
    return grouped(value, decimals).rstrip("0").rstrip(".") if decimals else grouped(value)


def rupees(value: float) -> str:
    return ("−₹" if round(value) < 0 else "₹") + grouped(abs(value))


def signed(value: float, written: Callable[[float], str] = rupees) -> str:
    """A gain or a change. One that rounds to nothing has no sign."""
    return "+" * (round(value) > 0) + written(value)


def rupees_per_kg(per_quintal: float) -> str:
    """Paise are shown below Rs 100, where they matter."""
    price = per_quintal / KG_PER_QUINTAL
    return "₹" + grouped(price, 2 if price < 100 else 0).removesuffix(".00")
