"""What people think of someone: honor, the moral compass, and what follows from them."""
