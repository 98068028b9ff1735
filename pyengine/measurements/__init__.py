"""One folder for each measurement that replays a frame. `registry.py` lists them."""
