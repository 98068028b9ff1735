"""`compare --why` names the draw that made a pass slower, from a replay of each side."""

import json
from dataclasses import replace

from pytest import approx

from gpulens._cli.app import run
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.file import save_capture
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from tests.unit.analysis.synthetic import frames_costing, layout, record
from tests.unit.replay.simulated.frames import PIXELS, Draw, Frame


def test_draw_that_became_slower_is_the_only_cause(replay, capsys, tmp_path):
    def saved(third_ns, seed):
        frame, costs = Frame(), {"a": 2, "b": 8, "c": third_ns, "d": 4}
        frame.render("one", [Draw(frame.painter(name, ns - 1)) for name, ns in costs.items()])
        result = replay(DRAWS, frame, DrawsOptions(picture_side=None), seed)
        live = record(frames_costing([[result.passes[0].alone.mean_ms]] * 240, layout("one")))
        measurements = [Measurement(DRAWS, result.frame, codec.encode(result))]
        path = tmp_path / f"{third_ns}.gpulens"
        save_capture(replace(live.capture(), measurements=measurements), path)
        return str(path)

    assert run(["compare", saved(4, seed=1), saved(12, seed=2), "--why", "--json"]) == 0
    (cause,) = json.loads(capsys.readouterr().out)["causes"]
    assert (cause["pass"], cause["name"]) == ("one", "c")
    true_ms = (4 * PIXELS / 1e6, 12 * PIXELS / 1e6)
    assert (cause["a_ms"], cause["b_ms"]) == approx(true_ms, abs=0.1)
