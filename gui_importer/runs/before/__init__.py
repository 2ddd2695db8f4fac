"""All that comes before a run, and writes nothing."""
