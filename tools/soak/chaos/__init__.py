"""The chaos soak: random commands over mixed loads, with restores and checks in every frame."""
