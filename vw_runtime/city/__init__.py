"""The baked, read-only city, and how maps, sketches and the generated town become one."""
