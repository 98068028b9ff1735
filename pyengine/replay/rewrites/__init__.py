"""Changed copies of a frozen frame's work, and the check that they write the same."""
