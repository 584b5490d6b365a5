"""What runs beside a world: the cues that steer it and the expectations that watch it."""
