"""The GPU Lens application: its dashboard and its command line. Not a public API."""
