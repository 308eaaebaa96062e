class KalbhavError(ValueError):
    """A failure that the user can mend. Its message names the cause and the way out."""
