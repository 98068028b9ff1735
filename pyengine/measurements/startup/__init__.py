"""`startup`: the time from navigation to the first frame or result, and what decided it."""
