"""The table in which failed rows are mended."""
