"""Reaching a database through an SSH server."""
