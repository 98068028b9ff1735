// Usage: node snapshot.mjs PYODIDE_FOLDER MODULES OUTPUT
// It uses Pyodide's private options, so check it when that pin moves.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

const [folder, modules, output] = process.argv.slice(2);
// A site may be published, so its Python keeps neither this machine's paths nor its time zone.
process.env.TZ = "UTC";
try {
  const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
  const options = { indexURL: folder, _makeSnapshot: true, _sysExecutable: "python" };
  const pyodide = await loadPyodide(options);
  pyodide.runPython(`for name in "${modules}".split(): __import__(name)\ndel name`);
  writeFileSync(output, gzipSync(pyodide.makeMemorySnapshot()));
} catch (error) {
  console.error(String(error));
  process.exit(1);
}
