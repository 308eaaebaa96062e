"""India's time, which decides what "today" and "tonight" mean wherever the machine stands."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

INDIA = ZoneInfo("Asia/Kolkata")


def now() -> datetime:
    return datetime.now(INDIA).replace(microsecond=0)


def today() -> date:
    return now().date()


def tomorrow() -> date:
    """The latest origin that real quotes can have."""
    return today() + timedelta(days=1)
