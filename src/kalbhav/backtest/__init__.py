"""The advice replayed on real prices, with a model that was trained only on earlier ones."""
