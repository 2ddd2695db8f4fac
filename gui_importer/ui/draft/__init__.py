"""The import that the user is putting together, and the workers that keep it up to date."""
