"""The table that every source yields and the archive stores: one row a reported quote."""

import polars as pl

# Names are as published, and null where the source gives none.
QUOTE_SCHEMA = pl.Schema(
    {
        "state": pl.String(),
        "district": pl.String(),
        "market": pl.String(),
        "commodity": pl.String(),
        "variety": pl.String(),
        "grade": pl.String(),
        "date": pl.Date(),
        "min_price": pl.Float64(),
        "max_price": pl.Float64(),
        "modal_price": pl.Float64(),  # null on a row that only reports arrivals
        "arrivals_tonnes": pl.Float64(),
        "unit": pl.String(),  # what the prices are for: QUINTAL, "bundle" or "piece"
        "weighted": pl.Boolean(),  # the modal is an arrival-weighted mean over varieties
        "source": pl.String(),
    }
)

QUINTAL = "quintal"

DATA_GOV_IN = "data.gov.in"
AGMARKNET = "agmarknet"
FILE = "file"
UNNAMED = "Unnamed"  # the state, market or commodity of a frame that gives none
SIMULATED = "simulated"
MIDPOINT = "midpoint"  # a file's rows whose modal is only halfway between their bounds
# In order of precedence. Any other name, such as "survey", marks quotes from outside Agmarknet.
OFFICIAL_SOURCES = (DATA_GOV_IN, AGMARKNET, FILE, SIMULATED, MIDPOINT)


def as_quotes(frame: pl.DataFrame, source: str) -> pl.DataFrame:
    """Give already typed columns the quote schema, filling those that are absent."""
    defaults = {"unit": QUINTAL, "weighted": False, "source": source}
    return frame.with_columns(
        pl.lit(defaults.get(name), dtype).alias(name) for name, dtype in QUOTE_SCHEMA.items() if name not in frame
    ).select(pl.col(name).cast(dtype) for name, dtype in QUOTE_SCHEMA.items())
