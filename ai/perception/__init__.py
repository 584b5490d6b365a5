"""How NPCs come to know that something happened."""
