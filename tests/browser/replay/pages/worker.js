import { start } from "./kit.js";

start(location.search);
