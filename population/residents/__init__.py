"""The people who live in the city, and their days."""
