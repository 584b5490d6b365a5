"""What the systems show of a run, gathered once for the viewer and for pictures."""
