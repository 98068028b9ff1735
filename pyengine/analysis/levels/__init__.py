"""Finds the frames whose times must not be mixed: start-up, drift and changes of GPU speed."""
