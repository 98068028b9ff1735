import "./worker.js";
