// What `gpulens script` writes, inside a function that takes the version: see `_output/script.py`.

import { showButton } from "../script/button.js";
import { OWN_KEY, Session } from "../script/session.js";

const scope = /** @type {any} */ (globalThis);

// A second copy of the script leaves it all to the first.
if (!scope[OWN_KEY]) {
  // @ts-expect-error: the function around this declares it.
  const session = new Session(gpulensVersion);
  Object.defineProperty(scope, OWN_KEY, { value: session });
  globalThis.gpulens = {
    start: session.start,
    stop: session.stop,
    button: () => showButton(session),
  };
}
if (globalThis.document?.currentScript?.hasAttribute("data-button")) gpulens.button();
