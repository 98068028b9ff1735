// What both Python workers share: a start message, a queue until Python is up, and errors.

/** @typedef {(message: object) => void} Post */

/**
 * The first message from the page goes to `start`, and all later ones to what `start` returns.
 * @param {(first: any, post: Post) => Promise<(message: any) => void>} start
 */
export function runWorker(start) {
  /** @type {Post} */
  const post = (message) => self.postMessage(message);
  /** @type {unknown[]} */
  const waiting = [];
  self.onmessage = async (first) => {
    self.onmessage = (event) => void waiting.push(event.data);
    try {
      const receive = await start(first.data, post);
      self.onmessage = (event) => receive(event.data);
      waiting.splice(0).forEach((message) => receive(message));
      post({ ready: true });
    } catch (error) {
      self.onmessage = null;
      post({ failure: String(error) });
    }
  };
}
