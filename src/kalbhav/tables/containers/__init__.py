"""File formats, each turned into grids of cells. Nothing here knows what a quote is."""
