"""One folder for each measurement. `registry.py` says what a folder holds."""
