// What the host evaluates after the measured frames, to see what piles up: see `leaks/looks.py`.

import { watchSurvivors } from "../leaks/survivors.js";

// @ts-expect-error: the host's function declares it.
gpulensExports.watch = watchSurvivors();
