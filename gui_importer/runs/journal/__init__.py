"""The local record of every run."""
