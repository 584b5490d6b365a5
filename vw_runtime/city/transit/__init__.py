"""Timetables: read from a GTFS feed or made up for the generated town, and laid on a city."""
