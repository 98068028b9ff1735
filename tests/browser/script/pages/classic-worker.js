importScripts("gpulens.js");
import("./in-worker.js");
