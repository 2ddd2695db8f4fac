"""Exact distinct counts from stored bitmaps."""
