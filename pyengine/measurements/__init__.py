"""One folder for each measurement that replays a frame. `registry.py` says what a folder holds."""
