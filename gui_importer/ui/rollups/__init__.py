"""The Roll-ups page."""
