"""A user's scene, from the text of its files to a running stage. Loaded on first use."""
