"""A source's rows on their way to the table: converted, looked up, and with their reasons."""
