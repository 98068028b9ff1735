"""A user's scene file: reading it, getting its packages, and watching it."""
