// The probe with replay in it. As with `injected.js`, the host's function gives it the settings.

import { startProbe } from "../core/main.js";
import { arm } from "../replay/arm.js";

// @ts-expect-error: the host's function declares it.
startProbe(gpulensSettings, arm);
