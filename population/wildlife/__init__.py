"""Gulls, kittiwakes, cows and pigeons. Each kind has its own count, apart from the people's."""
