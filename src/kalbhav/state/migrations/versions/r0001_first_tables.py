"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _serial() -> sa.Column:
    return sa.Column("number", sa.Integer, primary_key=True, autoincrement=False)


def _required(**types: type) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def upgrade() -> None:
    op.create_table(
        "releases",
        _serial(),
        *_required(id=sa.String, origin=sa.Date, model=sa.String, series=sa.Integer, newest_quote=sa.Date),
        *_required(simulated=sa.Boolean, published_at=sa.DateTime),
    )
    op.create_table(
        "runs",
        _serial(),
        *_required(started_at=sa.DateTime, fetched=sa.Boolean, outcome=sa.String),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("step", sa.String),
        sa.Column("report", sa.JSON),
    )
    op.create_table(
        "fetched_days",
        *_required(source=sa.String, selection=sa.String, day=sa.Date),
        *_required(rows=sa.Integer, complete=sa.Boolean, fetched_on=sa.Date),
        sa.PrimaryKeyConstraint("source", "selection", "day"),
    )
    op.create_table(
        "trainings",
        _serial(),
        *_required(model=sa.String, origin=sa.Date, old_loss=sa.Double, new_loss=sa.Double, replaced=sa.Boolean),
    )
    op.create_table(
        "scores",
        *_required(origin=sa.Date, days_ahead=sa.Integer, scored=sa.Integer, hits=sa.Integer),
        *_required(price=sa.Double, error=sa.Double, last_price_error=sa.Double),
        sa.PrimaryKeyConstraint("origin", "days_ahead"),
    )
