"""Forecasting models behind one interface."""

from kalbhav.models.base import CaseModel, Model
from kalbhav.models.registry import DEFAULT_MODEL, create_model

__all__ = ["DEFAULT_MODEL", "CaseModel", "Model", "create_model"]
