// Follows the user's scene, which `gpulens serve SCENE.py` writes into the site on every save.

const POLL_MS = 300;

/**
 * Asks for nothing but the manifest unless the site has such a scene.
 * @param {(message: any) => void} onSave Takes a LoadScene, or a Problem if it cannot be read.
 * @param {() => void} onLost The server has stopped answering.
 * @returns {Promise<any>} The first such message, or null.
 */
export async function followSceneFile(onSave, onLost) {
  const { scene: url } = await (await fetch("manifest.json", { cache: "no-cache" })).json();
  if (!url) return null;
  /** @type {string | null} */
  let tag = null;
  async function read() {
    const response = await fetch(url, { cache: "no-store" });
    const message = await response.json();
    tag = response.headers.get("ETag");
    return message;
  }
  async function poll() {
    let wait = POLL_MS;
    try {
      const head = await fetch(url, { method: "HEAD", cache: "no-store" });
      if (head.ok && head.headers.get("ETag") !== tag) onSave(await read());
    } catch {
      // The scene runs on, and follows the file again if the server comes back.
      if (tag !== null) onLost();
      tag = null;
      wait *= 10;
    }
    setTimeout(poll, wait);
  }
  const first = await read();
  setTimeout(poll, POLL_MS);
  return first;
}
