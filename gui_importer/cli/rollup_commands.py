"""The rollup commands."""

import typer

app = typer.Typer()
