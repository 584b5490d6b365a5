"""Where vehicles drive: the lane graph, and how it is made from a map."""
