"""A city in real time. Wall clocks and sockets stay here: the simulation sees only commands."""
