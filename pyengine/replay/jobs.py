"""The measurements that replay offers. Each takes an executor, its options and a `Progress`."""

from pyengine.capture.draws import DRAWS
from pyengine.capture.kernels import KERNELS
from pyengine.capture.lines import LINES, TRY
from pyengine.capture.tiles import TILES
from pyengine.capture.why import WHY
from pyengine.replay import draws, edit, kernels, lines, tiles
from pyengine.replay.why import job as why

JOBS = {
    DRAWS: draws.run,
    KERNELS: kernels.run,
    LINES: lines.run,
    TRY: edit.run,
    TILES: tiles.run,
    WHY: why.run,
}
