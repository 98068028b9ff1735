"""Finding, starting and closing a browser."""
