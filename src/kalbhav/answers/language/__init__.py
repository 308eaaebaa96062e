"""Messages, names, numbers and dates in each language."""
