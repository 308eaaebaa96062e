"""The weekly forecast of a stored crop, from its own past years. docs/season.md gives the method."""
