"""One number as a person types it."""

import re

_TYPED = re.compile(r"-?(\d+|\d{1,3}(,\d{2,3})*,\d{3})?(\.\d+)?")


def read_number(text: str) -> float | None:
    """A number as typed, in the digits of any script. "1,5" is None: it could mean two things."""
    text = text.strip().replace("−", "-")
    return float(text.replace(",", "")) if text.strip("-") and _TYPED.fullmatch(text) else None
