// What the host puts into a page, inside a function that takes the settings: see `script.py`.

import { startProbe } from "../core/main.js";

// @ts-expect-error: the host's function declares it.
startProbe(gpulensSettings);
