"""Which vehicles are on the road, from the watched junction to the unwatched jam."""
