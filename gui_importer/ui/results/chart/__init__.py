"""The chart of a run's tries."""
