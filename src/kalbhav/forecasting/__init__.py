"""From a history and a model to an outlook, as the commands, the nightly run and the library all do it."""
