"""Goldens: small files that pin what a run did, and the review of those that changed."""
