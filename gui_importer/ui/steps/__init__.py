"""The four pages before an import: file, database, columns and import."""
