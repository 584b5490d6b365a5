"""Where vehicles drive: the lane graph."""
