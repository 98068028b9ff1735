"""A scene as a source, and the reading of a user's files for it."""
