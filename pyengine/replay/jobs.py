"""The measurements that replay offers. Each takes an executor, its options and a `Progress`."""

from pyengine.capture.draws import DRAWS
from pyengine.capture.tiles import TILES
from pyengine.replay import draws, tiles

JOBS = {DRAWS: draws.run, TILES: tiles.run}
