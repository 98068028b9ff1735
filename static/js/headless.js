// The engine with no dashboard, for the command line. `?size=WxH` fixes the canvas size.
import { startEngine } from "./engine-link.js";
import { openMailbox } from "./mailbox.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const onReport = openMailbox((command) => send(command));
const send = startEngine(canvas, { onReport });

const size = /^(\d+)x(\d+)$/.exec(new URLSearchParams(location.search).get("size") ?? "");
if (size) send(JSON.stringify({ kind: "Resize", width: Number(size[1]), height: Number(size[2]) }));
