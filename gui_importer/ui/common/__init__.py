"""What every page uses: widgets, dialogs, wording and background work."""
