"""Buses and trains, and those who ride in them."""
