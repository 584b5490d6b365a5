"""Checks on the project's own source. The test suite runs them."""
