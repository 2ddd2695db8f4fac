"""Finding out what a run has left in its table, and taking it back."""
