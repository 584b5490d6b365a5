"""`.vwr` recordings: one SQLite file that can be verified, searched and drawn on its own."""
