"""A recording's poses or journal, streamed into formats that other programs read."""
