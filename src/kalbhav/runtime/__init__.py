"""What every other part stands on: errors, the clock, the home folder, settings, limits and stored formats."""
