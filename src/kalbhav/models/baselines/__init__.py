"""MandiBench's baselines."""

# How far back the benchmark's context goes, and its baselines look.
CONTEXT_DAYS = 512
