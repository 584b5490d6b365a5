"""Asking why."""

from typer import Typer

app = Typer()
