"""Slices: scenes written in TOML, read strictly into frozen values."""
