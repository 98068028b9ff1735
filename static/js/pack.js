// Reads what `gpulens/_site/archives.py` packs. The browser inflates a pack while Python is still
// starting; Python's own zipfile would take a second more over so many files.

/** @param {Response} response */
export async function inflate(response) {
  const stream = response.body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {any} fileSystem Emscripten's.
 * @param {Uint8Array} pack Inflated. The files keep its memory.
 * @param {string} folder
 */
export function writePack(fileSystem, pack, folder) {
  let offset = pack.indexOf("\n".charCodeAt(0)) + 1;
  /** @type {[string, number][]} */
  const index = JSON.parse(new TextDecoder().decode(pack.subarray(0, offset)));
  const made = new Set();
  for (const [name, size] of index) {
    const path = `${folder}/${name}`;
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(parent)) fileSystem.mkdirTree(parent);
    made.add(parent);
    fileSystem.writeFile(path, pack.subarray(offset, (offset += size)), { canOwn: true });
  }
}
