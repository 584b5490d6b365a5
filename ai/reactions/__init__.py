"""Reactions to what the fields hold."""
