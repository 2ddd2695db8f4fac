"""A run as it goes and afterwards, and the history of runs."""
