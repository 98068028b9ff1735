// What the host puts into a page, inside a function that takes the settings: see `probe_code.py`.

import { startInjected } from "../removable/removable.js";

// @ts-expect-error: the host's function declares it.
startInjected(gpulensSettings);
