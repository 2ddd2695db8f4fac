"""Import spreadsheets into database tables: every row is stored as the person saw it, or listed with the reason."""

__version__ = "0.1.0"
