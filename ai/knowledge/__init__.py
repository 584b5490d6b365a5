"""What factions believe about people, and how word of it travels."""
