"""Jobs that move the rows of a staging table."""
