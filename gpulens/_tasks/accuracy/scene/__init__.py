"""A scene that runs in the browser, as a user's own does. The host only reads its files."""
