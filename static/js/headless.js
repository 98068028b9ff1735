// The engine with no dashboard, for the command line. `?size=WxH` fixes the canvas size, and
// `patience` is the seconds of silence after which a user's scene is taken to hang.
import { startEngine } from "./engine-link.js";
import { openMailbox } from "./mailbox.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const onReport = openMailbox((command) => send(command));
const query = new URLSearchParams(location.search);
const patienceS = Number(query.get("patience")) || Infinity;
const { send } = startEngine(canvas, {
  onReport,
  patienceS,
  onHang() {
    const message = `The scene's Python has not returned for ${patienceS} s. Look for an endless loop.`;
    onReport(JSON.stringify({ kind: "Problem", cause: "hung", message }));
  },
});

const size = /^(\d+)x(\d+)$/.exec(query.get("size") ?? "");
if (size) send(JSON.stringify({ kind: "Resize", width: Number(size[1]), height: Number(size[2]) }));
