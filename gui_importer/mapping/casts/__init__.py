"""Casts: each turns a filled cell into the value of one type of column."""
