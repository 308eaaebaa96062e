"""Export files and web services, turned into quotes."""
