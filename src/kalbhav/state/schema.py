"""The tables as they are today. Every change needs a migration, and its name at the end of REVISIONS."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    Integer,
    MetaData,
    String,
    Table,
    TypeDecorator,
)

from kalbhav.runtime.clock import INDIA

REVISIONS = ("0001",)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC, because SQLite keeps no zone, and read back in India's time."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC).astimezone(INDIA)


metadata = MetaData()

# Every release that went live, pruned or not. The highest number is live now.
releases = Table(
    "releases",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", String, nullable=False),
    Column("origin", Date, nullable=False),
    Column("model", String, nullable=False),
    Column("series", Integer, nullable=False),
    Column("newest_quote", Date, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("published_at", Moment, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("fetched", Boolean, nullable=False),
    Column("outcome", String, nullable=False),
    Column("step", String),
    Column("report", JSON),
)

# The last reading of each day. `selection` stands for the states and commodities that were asked for.
fetched_days = Table(
    "fetched_days",
    metadata,
    Column("source", String, primary_key=True),
    Column("selection", String, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("rows", Integer, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("fetched_on", Date, nullable=False),
)

# Each backtest of a newly trained model against the one in use.
trainings = Table(
    "trainings",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("model", String, nullable=False),
    Column("origin", Date, nullable=False),
    Column("old_loss", Double, nullable=False),
    Column("new_loss", Double, nullable=False),
    Column("replaced", Boolean, nullable=False),
)

# Sums over the forecasts of one origin whose day brought a price. Errors and prices are Rs per quintal.
scores = Table(
    "scores",
    metadata,
    Column("origin", Date, primary_key=True),
    Column("days_ahead", Integer, primary_key=True, autoincrement=False),
    Column("scored", Integer, nullable=False),
    Column("hits", Integer, nullable=False),
    Column("price", Double, nullable=False),
    Column("error", Double, nullable=False),
    Column("last_price_error", Double, nullable=False),
)
