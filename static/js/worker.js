// What both Python workers share: a start message, a queue until Python is up, and errors.

/** @typedef {(message: object) => void} Post */
/** @typedef {(message: any) => void} Receive */

/**
 * The first message from the page goes to `start`, and all later ones to what `start` returns.
 * They wait until then, unless `start` gives `listen` a receiver for the meantime.
 * @param {(first: any, post: Post, listen: (early: Receive) => void) => Promise<Receive>} start
 */
export function runWorker(start) {
  /** @type {Post} */
  const post = (message) => self.postMessage(message);
  /** @type {unknown[]} */
  const waiting = [];
  /** @param {Receive} receive */
  function listen(receive) {
    self.onmessage = (event) => receive(event.data);
    waiting.splice(0).forEach((message) => receive(message));
  }
  self.onmessage = async (first) => {
    self.onmessage = (event) => void waiting.push(event.data);
    try {
      listen(await start(first.data, post, listen));
      post({ ready: true });
    } catch (error) {
      self.onmessage = null;
      post({ failure: String(error) });
    }
  };
}
