"""The viewer: a page (in `web`), and the parts of a recording that are packed into it."""
