"""What SQL holds: which release is live, the logs of runs, fetches and trainings, and the scores."""
