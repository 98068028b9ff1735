"""Run by `compile.mjs` inside Pyodide: compiles each file of one archive into another."""

import importlib.util
import marshal
import warnings
import zipfile

# PEP 552: valid whatever the source's date, which unpacking in the browser changes.
_UNCHECKED_HASH = (1).to_bytes(4, "little")


def main() -> None:
    warnings.simplefilter("ignore")
    with zipfile.ZipFile("sources.zip") as sources, zipfile.ZipFile("bytecode.zip", "w") as output:
        for name in sources.namelist():
            source = sources.read(name)
            try:
                code = compile(source, f"/{name}", "exec", dont_inherit=True)
            except SyntaxError:
                continue
            header = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH
            output.writestr(name, header + importlib.util.source_hash(source) + marshal.dumps(code))


if __name__ == "__main__":
    main()
