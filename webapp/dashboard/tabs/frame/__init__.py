"""The Frame tab: one frame as a timeline and as a list of events."""
