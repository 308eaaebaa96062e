"""Dated tables such as weather and price indices, each seen only as it had been published at the time."""

from kalbhav.covariates.folder import DatedTables, find_covariates, load_covariates

__all__ = ["DatedTables", "find_covariates", "load_covariates"]
