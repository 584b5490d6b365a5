"""Why and why not: one mechanism over the journal, which knows events only as they are declared."""
