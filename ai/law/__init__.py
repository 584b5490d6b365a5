"""Crimes, witnesses, the police, and what a name is worth."""
