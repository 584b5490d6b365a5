"""Which props are awake, and which of those are real."""
