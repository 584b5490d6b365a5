"""The people who keep shops, cafes, restaurants and pubs."""
