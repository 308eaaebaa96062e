"""Store for months, or sell now: a pure function of the season's outlook and the costs of holding."""

from kalbhav.advice.season.costs import Holding
from kalbhav.advice.season.decision import advise_season
from kalbhav.advice.season.records import SeasonAdvice

__all__ = ["Holding", "SeasonAdvice", "advise_season"]
