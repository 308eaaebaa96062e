"""A cooperative's list of lots: reading it as people write it, and finding each lot's forecast."""
