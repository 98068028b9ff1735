"""The measurements that replay offers. Each takes an executor, its options and a `Progress`."""

from pyengine.capture.draws import DRAWS
from pyengine.capture.kernels import KERNELS
from pyengine.capture.tiles import TILES
from pyengine.replay import draws, kernels, tiles

JOBS = {DRAWS: draws.run, KERNELS: kernels.run, TILES: tiles.run}
