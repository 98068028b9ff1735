"""A result of `draws` whose rows and pixels are known, and any result as users get it."""

import json

import numpy as np

from gpulens._measurements.results import measured
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import WorkKind
from pyengine.capture.pictures import Owners, Picture
from pyengine.measurements import registry
from pyengine.measurements.draws.saved import DrawsResult, DrawTime, PassDraws
from pyengine.measurements.public import as_json

LABEL = "renderPipeline_MeshStandardNodeMaterial_17"
WIDTH, HEIGHT = 80, 40
#: Where the pixels of draw 120, of draw 7, and of draws 200 to 299 are. The rest are no draw's.
STATUE, PEBBLE, GRASS = (60, 10), (5, 5), (10, 30)


def api_result(name, recorder, saved, notes=(), **options):
    entry = registry.named(name)
    return measured(entry, recorder, saved, entry.options_type(**options), notes)


def json_of(name, recorder, saved, **options):
    return json.loads(json.dumps(as_json(api_result(name, recorder, saved, **options))))


def ms(mean):
    return Estimate(mean, (mean - 0.25, mean + 0.25), 9)


def one_draw(index, name, mean):
    draws = (DrawTime(f"{name} quad", 0, 1, ms(mean), "post", 1, 1),)
    return PassDraws(index, name, WorkKind.GRAPHICS, ms(mean), None, draws, ms(mean))


def crowd(statue="statue"):
    """300 draws: a costly one, and two groups. The first group lists only ten of its draws."""
    heavy = DrawTime(statue, 120, 1, ms(6), "marble", 2_900_000, 1, ((120, 121),))
    listed = [DrawTime(f"{LABEL} (draw {n})", n, 1, None, LABEL, 12, 1) for n in range(10)]
    name, members = f"{LABEL} (draw 0) and 198 like it", ((0, 120), (121, 200))
    pebbles = DrawTime(name, 0, 199, ms(3), LABEL, 2388, 199, members, tuple(listed))
    blade = (DrawTime("blade", 200, 1, None),)
    grass = DrawTime("grass", 200, 100, ms(1), "leaf", None, None, ((200, 300),), blade)
    runs = (
        DrawTime("early", 0, 120, ms(2), LABEL, 1440, 120),
        DrawTime(statue, 120, 1, ms(6), "marble", 2_900_000, 1),
        DrawTime("late", 121, 179, ms(2), "2 pipelines"),
    )
    numbers = np.zeros((HEIGHT, WIDTH), "<u2")
    numbers[10, 60], numbers[:10, :10], numbers[:10, 10:20], numbers[20:, :40] = 1, 2, 3, 4
    slices = (((120, 121),), ((7, 8),), ((150, 151),), ((200, 300),))
    return PassDraws(
        *(1, "main", WorkKind.GRAPHICS, ms(10), ms(0), runs, ms(10), (heavy, pebbles, grass)),
        Picture.of(WIDTH, HEIGHT, bytes([40]) * (3 * WIDTH * HEIGHT)),
        Owners.of(WIDTH, HEIGHT, numbers.tobytes(), slices),
    )


def result_of(*passes, **fields):
    return DrawsResult(4, passes, fields.pop("quality", ReplayQuality(verified=True)), **fields)
