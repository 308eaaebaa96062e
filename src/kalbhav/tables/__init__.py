"""Any table in or out: containers, headers, dates and numbers. Nothing here knows what a quote is."""

from kalbhav.tables.writing import check_table_path, without_formulas, write_table

__all__ = ["check_table_path", "without_formulas", "write_table"]
