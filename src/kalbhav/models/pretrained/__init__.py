"""Foundation models. Torch is imported only when one of them is run."""
