// The probe with replay in it. As with `injected.js`, the host's function gives it the settings.

import { startInjected } from "../removable/removable.js";
import { arm } from "../replay/arm.js";

// @ts-expect-error: the host's function declares it.
startInjected(gpulensSettings, arm);
