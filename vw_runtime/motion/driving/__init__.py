"""The owner of vehicles' movement."""
