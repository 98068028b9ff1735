"""The measurements that replay offers. Each takes an executor, its options and a `Progress`."""

from pyengine.measurements.draws import plan as draws
from pyengine.measurements.draws.saved import DRAWS
from pyengine.measurements.edit import plan as edit
from pyengine.measurements.kernels import plan as kernels
from pyengine.measurements.kernels.saved import KERNELS
from pyengine.measurements.lines import plan as lines
from pyengine.measurements.lines.saved import LINES, TRY
from pyengine.measurements.tiles import plan as tiles
from pyengine.measurements.tiles.saved import TILES
from pyengine.measurements.why import plan as why
from pyengine.measurements.why.saved import WHY

JOBS = {
    DRAWS: draws.run,
    KERNELS: kernels.run,
    LINES: lines.run,
    TRY: edit.run,
    TILES: tiles.run,
    WHY: why.run,
}
