"""The watchlist's morning sheet: its figures, and the same as words, a message and a workbook."""
