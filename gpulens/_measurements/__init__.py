"""The one path from a caller's arguments to a measurement's result, for the API and the commands.

It serves every measurement in `pyengine.measurements.registry`.
"""
