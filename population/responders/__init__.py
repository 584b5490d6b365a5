"""Brings the units that are called out, on foot, by road and by air, and takes them away."""
