"""The file formats, and what their readers share."""
