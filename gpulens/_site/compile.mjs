// Usage: node compile.mjs PYODIDE_FOLDER PROGRAM.py SOURCES.zip BYTECODE.zip
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, program, sources, bytecode] = process.argv.slice(2);
try {
  const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
  const pyodide = await loadPyodide({ indexURL: folder });
  pyodide.FS.writeFile("sources.zip", readFileSync(sources));
  pyodide.runPython(readFileSync(program, "utf8"));
  writeFileSync(bytecode, pyodide.FS.readFile("bytecode.zip"));
} catch (error) {
  // Left to itself, Node would print a whole line of minified Pyodide.
  console.error(String(error));
  process.exit(1);
}
