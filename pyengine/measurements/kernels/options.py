"""The options of `kernels`."""

from dataclasses import dataclass
from typing import Annotated, Any

from pyengine.measurements.options import Flag, ReplayOptions, RunName, Seconds


@dataclass(frozen=True, slots=True)
class KernelsOptions(ReplayOptions):
    """Which run to freeze, and how far to open its kernels."""

    FREEZES_USUAL_RUN = True
    # A warm-up would cut into the first run, which may be the only one.
    WARMS_UP = False

    #: None goes by the page's waits or its frames.
    run: RunName = None
    seconds: Seconds = None
    #: Where runs differ in shape, as a prompt and its tokens do: how many the wanted one has.
    dispatches: int | None = None
    shapes: Annotated[bool, Flag("Open each kernel into pipelines, workgroups and bytes.")] = False

    def view(self) -> dict[str, Any]:
        """Returns whether each kernel's shapes are listed."""
        return {"opened": self.shapes}
