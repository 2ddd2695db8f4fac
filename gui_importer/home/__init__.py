"""The user's own folder: saved connections, passwords and profiles."""
