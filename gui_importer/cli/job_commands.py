"""The job commands."""

import typer

app = typer.Typer()
