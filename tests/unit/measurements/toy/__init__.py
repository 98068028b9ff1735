"""A measurement for the tests: how long each pass takes when it is replayed whole."""
