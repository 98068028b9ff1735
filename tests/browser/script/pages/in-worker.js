import { backToBack } from "./runs.js";

gpulens.start();
await backToBack(3);
postMessage(await gpulens.stop());
