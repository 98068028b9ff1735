import { offerFrames } from "./frames.js";
import { buildApp } from "./three-app.js";

const { draw, queue } = await buildApp();
offerFrames(draw, queue);
