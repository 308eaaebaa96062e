"""Messages, names, numbers and dates in each of the six languages."""
