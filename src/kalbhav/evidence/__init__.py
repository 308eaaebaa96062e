"""Cases and weights, and what follows from them: quantiles, chances and price paths. NumPy only."""

from kalbhav.evidence.cases import LEAD_UP_DAYS, Case, CaseTable
from kalbhav.evidence.weighted import Evidence, Support

__all__ = ["LEAD_UP_DAYS", "Case", "CaseTable", "Evidence", "Support"]
