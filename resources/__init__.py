"""Icons, templates and translations."""
