"""The Model Context Protocol server, a client of the Python API. It needs the extra `mcp`."""
