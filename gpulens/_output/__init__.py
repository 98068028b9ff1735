"""Results laid out for a terminal, a file or another program."""
