"""Observers: they look for whoever fits a belief, and report what they see."""
