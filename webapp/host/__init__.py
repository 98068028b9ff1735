"""The parts that run in CPython: command line, site build, server and browser launcher."""
