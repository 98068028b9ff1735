"""Finds the commit that made a page slower. It is a client of `compare`."""
