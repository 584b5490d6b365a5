"""The police. They are handed beliefs and their own sightings, and never read the truth."""
