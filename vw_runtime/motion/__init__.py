"""Bodies as rows of world-owned columns, and the kernels that move them."""
