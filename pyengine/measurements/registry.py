"""Lists the measurements. Commands, API functions, reports and the dashboard all read this list.

The folder of a measurement named `draws` has these modules, each imported on first use:

    options.py  `DrawsOptions`, a `ReplayOptions`
    plan.py     `async def run(executor, options, progress)`, which returns the saved result
    saved.py    `DrawsResult`, the form that a capture keeps
    public.py   `Draws`, the form that the API returns and `--json` prints: a `Replay`
    wording.py  `sections` for the command, `saved` for a report, and `one_line` for a `repr`

The first three also run in the engine's worker, which has neither NumPy nor `pyengine.present`.

One that only watches, and replays nothing, has `watch.py` in place of `plan.py`: its
`run(target, options)` gets a `LiveTarget`, and returns the frames and the saved result. Its public
result is a `Public`, and the last of its `sections` says what was watched.
"""

import importlib
from types import ModuleType
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One measurement. Its name is that of its command, its job and its kind in a capture."""

    name: str
    #: The package that holds it.
    folder: str
    #: What it does, in one sentence.
    summary: str
    #: Whether it has a plan for a frozen frame. Otherwise it watches, which only the host can.
    replays: bool = True

    def module(self, name: str) -> ModuleType:
        """Imports one module of the folder."""
        return importlib.import_module(f"{self.folder}.{name}")

    @property
    def options_type(self) -> Any:
        """The class of its options."""
        return getattr(self.module("options"), f"{self.name.capitalize()}Options")

    @property
    def saved_type(self) -> Any:
        """The class of its result as a capture keeps it."""
        return getattr(self.module("saved"), f"{self.name.capitalize()}Result")

    @property
    def public_type(self) -> Any:
        """The class of its result as users get it."""
        return getattr(self.module("public"), self.name.capitalize())


_HERE = "pyengine.measurements"
MEASUREMENTS = [
    Entry(
        "cpu",
        f"{_HERE}.cpu",
        "Account for a frame or run: JavaScript, the browser and the GPU, by function and call.",
        replays=False,
    ),
    Entry(
        "draws",
        f"{_HERE}.draws",
        "Time every draw and dispatch of a scene or a page, by replaying a frozen frame.",
    ),
    Entry(
        "kernels",
        f"{_HERE}.kernels",
        "Time each compute kernel of one run or frame, such as a model's operators.",
    ),
    Entry(
        "lines",
        f"{_HERE}.lines",
        "Time each statement of the costliest shader, or of a chosen one.",
    ),
    Entry(
        "startup",
        f"{_HERE}.startup",
        "Explain the time from a page's navigation to its first frame, or a model's first result.",
        replays=False,
    ),
    Entry(
        "tiles",
        f"{_HERE}.tiles",
        "Time a scene's or a page's render passes by screen region, by replaying a frozen frame.",
    ),
    Entry("try", f"{_HERE}.edit", "Run an edited shader against the original, on the same frame."),
    Entry(
        "tune",
        f"{_HERE}.tune",
        "Search for a kernel's fastest workgroup size and constants, and say what limits it.",
    ),
    Entry(
        "why",
        f"{_HERE}.why",
        "Say why a page or a scene is slow: one ranked list of problems, from start-up to leaks.",
    ),
]


def find(name: str) -> Entry | None:
    """Returns the measurement of that name, if there is one."""
    return next((entry for entry in MEASUREMENTS if entry.name == name), None)


def named(name: str) -> Entry:
    """Returns a measurement that is known to be in the list."""
    return {entry.name: entry for entry in MEASUREMENTS}[name]
