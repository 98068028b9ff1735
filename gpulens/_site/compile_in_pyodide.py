"""Run by `compile.mjs` inside Pyodide: compiles each file of one archive into another."""

import py_compile
import warnings
import zipfile

# Valid whatever the source's date, which unpacking in the browser changes.
_MODE = py_compile.PycInvalidationMode.UNCHECKED_HASH


warnings.simplefilter("ignore")
with zipfile.ZipFile("sources.zip") as sources, zipfile.ZipFile("bytecode.zip", "w") as output:
    for name in sources.namelist():
        source = sources.extract(name, "sources")
        if py_compile.compile(source, "made", f"/{name}", invalidation_mode=_MODE, quiet=2):
            output.write("made", name)
