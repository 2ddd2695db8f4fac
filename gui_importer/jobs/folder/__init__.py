"""Jobs that import the files which arrive in a folder."""
