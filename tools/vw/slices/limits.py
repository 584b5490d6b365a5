"""How much a slice may hold: docs/limits.md, as code."""

MOST_BYTES = 16 << 20
MOST_DEPTH = 16  # Of tables and lists inside each other.
MOST_TABLES = {"player": 64, "actor": 10_000, "cue": 250_000, "expect": 1_000, "barks": 100_000}
MOST_DAYS = 30  # A run's timetable covers these and one more.
LONGEST_S = MOST_DAYS * 86_400
YEARS = range(100, 9900)  # Calendars are read to either side of the start.
LARGEST_NUMBER = 1e9
LARGEST_WHOLE = (1 << 63) - 1
