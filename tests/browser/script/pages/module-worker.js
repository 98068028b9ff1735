import "./gpulens.js";
import "./in-worker.js";
