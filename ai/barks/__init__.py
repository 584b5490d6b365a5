"""What people say: rules choose a concept, and a catalogue supplies the line."""
