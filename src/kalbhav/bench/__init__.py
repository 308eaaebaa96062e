"""MandiBench: read a folder in its layout, run models on it, score them, and build another like it."""

from kalbhav.bench.benchmark import Benchmark
from kalbhav.runtime.horizon import QUANTILES

__all__ = ["QUANTILES", "Benchmark"]
