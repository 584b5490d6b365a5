"""Reviewing goldens."""

from typer import Typer

app = Typer()
