"""Level of detail: how much time each person gets."""
