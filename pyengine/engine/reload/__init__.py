"""A user's scene, from the text of its files to a running scene. Loaded on first use."""
