import { large, medium, small } from "./work.js";

onmessage = ({ data }) => postMessage(large(data) + medium(data) + small(data));
