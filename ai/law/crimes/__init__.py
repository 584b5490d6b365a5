"""Crimes, their witnesses, and the reports that they make."""
