"""Long seeded runs, with invariants checked in every frame."""
