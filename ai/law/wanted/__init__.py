"""Heat, stars and bounty: what a reported crime costs, and the ways to be rid of it."""
