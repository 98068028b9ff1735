"""The Panel dashboard. It runs in a Pyodide worker of its own; `link` is its way in."""
