"""Pages and JSON over releases. Nothing here runs a model or changes stored data."""
