"""WebGPU from Python. `bridge` is the library's only importer of `js` and `pyodide`."""
