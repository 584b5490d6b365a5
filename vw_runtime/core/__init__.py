"""The world and what makes it repeatable. Nothing here knows about cities or people."""
