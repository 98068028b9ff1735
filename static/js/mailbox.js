// Lets the command line, which drives the page through Playwright, exchange protocol messages.

/**
 * Defines `window.gpulens`.
 * @param {(text: string) => void} send Takes what the command line sends.
 * @returns {(text: string) => void} Leaves a message for the command line.
 */
export function openMailbox(send) {
  /** @type {string[]} */
  const messages = [];
  let wake = () => {};
  /** @param {number} waitMs How long to wait if the mailbox is empty. */
  async function drain(waitMs) {
    if (!messages.length && waitMs > 0) {
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(resolve, waitMs);
      });
    }
    return messages.splice(0);
  }
  Object.assign(window, { gpulens: { send, drain } });
  return (text) => {
    messages.push(text);
    wake();
  };
}
