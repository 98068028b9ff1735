"""The replay jobs on a real device."""

import json
from pathlib import Path

import pytest

from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import SceneTarget
from pyengine.capture import codec
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DrawsResult
from pyengine.measurements.tiles.layout import bits
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import TilesResult
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WhyResult
from pyengine.protocol import (
    CancelJob,
    CpuFrames,
    JobDone,
    JobFailed,
    JobProgress,
    Problem,
    ProblemCause,
    SetPaused,
    StartJob,
    StepFrame,
)
from tests.browser.replay.conformance import CHECKS

QUICK = 0.01
COUNT_BALLAST = """() => {
  self.ballast = 0;
  const begin = GPUCommandEncoder.prototype.beginComputePass;
  GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
    self.ballast += descriptor?.label === "GPU Lens ballast";
    return begin.call(this, descriptor);
  };
}"""


class Rig:
    """A paused engine, and a way into its Python."""

    def __init__(self, source):
        self.source = source
        (self._worker,) = source.page.workers
        source.send(SetPaused(True))
        for name in ("awkward.py", "pages/awkward.wgsl", "conformance.py", "in_engine.py"):
            text = (Path(__file__).parent / name).read_text()
            self._worker.evaluate("([n, t]) => pyodide.FS.writeFile(n, t)", [Path(name).name, text])
        self._worker.evaluate("pyodide.pyimport('importlib').invalidate_caches()")

    def ask(self, function, *arguments):
        call = "async args => await pyodide.pyimport('in_engine').call(service.engine, ...args)"
        return json.loads(self._worker.evaluate(call, [function, json.dumps(arguments)]))

    def load(self, name):
        """A paused engine draws one frame of a new scene."""
        self.source.poll(0)
        if name in ("awkward", "transient", "wasteful"):
            self.ask(f"load_{name}")
        else:
            self.source.load(SceneTarget(name))
        self.until(CpuFrames, lambda report: report.stream == self.source.stream.id)

    def step(self):
        self.source.send(StepFrame())
        self.until(CpuFrames)

    def until(self, kind, wanted=lambda report: True):
        reports = []
        for _ in range(2000):
            for report in self.source.poll(0.1):
                assert not isinstance(report, Problem), report
                reports.append(report)
            if any(isinstance(report, kind) and wanted(report) for report in reports):
                return reports
        raise TimeoutError(kind)

    def job(self, name, options):
        """The report that ended it, and its progress."""
        self.source.send(StartJob(1, name, codec.encode(options)))
        reports = self.until(JobDone | JobFailed)
        (end,) = (report for report in reports if isinstance(report, JobDone | JobFailed))
        return end, [report for report in reports if isinstance(report, JobProgress)]

    def result(self, kind, name, options):
        end, _ = self.job(name, options)
        assert isinstance(end, JobDone), end
        return codec.decode(kind, end.result, name)


@pytest.fixture(scope="module")
def rig(browser, site_url):
    with open_scene(browser, site_url, SceneTarget("calibration"), (160, 90)) as source:
        yield Rig(source)


@pytest.fixture(scope="module")
def traced(rig):
    rig.load("awkward")
    before = rig.ask("state"), rig.ask("take_seen")
    end, progress = rig.job("tiles", TilesOptions(None, (3, 4), QUICK))
    assert isinstance(end, JobDone), end
    result = codec.decode(TilesResult, end.result, "tiles")
    return {
        "surfaces": {surface.name: surface for surface in result.surfaces},
        "progress": progress,
        "before": before,
        "after": (rig.ask("state"), rig.ask("take_seen")),
    }


def test_a_trace_covers_the_whole_frame_in_order(traced):
    surfaces = traced["surfaces"]
    stages = {name: [stage.type for stage in s.stages] for name, s in surfaces.items()}
    assert list(stages.items()) == [
        ("simulate", ["Compute"]),
        ("backup", ["Blit"]),
        ("cascade", ["Clear", "StoreDS"]),
        ("cascade #2", ["Clear", "Binning", "StoreDS"]),
        ("prepass", ["Clear", "StoreDS"]),
        ("pair", ["LoadDS", "Clear", "Binning", "StoreColor", "StoreDS", "Blit"]),
        ("trail", ["LoadColor", "Binning", "StoreColor"]),
        ("ids", ["Clear", "Binning", "StoreColor"]),
        ("crowd", ["Clear", "Binning", "StoreColor"]),
    ]
    assert all(stage.time for surface in surfaces.values() for stage in surface.stages)
    assert bits(surfaces["pair"]) == (96, 24, 8)


def test_layers_of_an_array_are_surfaces_with_one_id(traced):
    first, second, other = (traced["surfaces"][n] for n in ("cascade", "cascade #2", "pair"))
    assert (first.id, first.layer, second.id, second.layer) == (0, 0, 0, 1)
    assert other.id != first.id


def test_bins_cover_a_size_that_the_grid_does_not_divide(traced):
    for grid in traced["surfaces"]["pair"].grids:
        assert sum(bin.width * bin.height for bin in grid.bins) == 50 * 23
        assert all(bin.time for bin in grid.bins)


def test_tiles_stay_inside_the_scenes_own_scissor(traced):
    seen = traced["after"][1]
    assert seen["pixels"] > 0
    assert seen["stray"] == 0


def test_a_trace_leaves_the_scene_as_it_was(traced):
    assert traced["after"][0] == traced["before"][0]


def test_results_come_coarse_first_with_rising_progress(traced):
    partials = [report.partial for report in traced["progress"] if report.partial]
    assert [len(grid["bins"]) for grid in partials[0]["surfaces"][-1]["grids"]] == [4]
    assert [len(grid.bins) for grid in traced["surfaces"]["crowd"].grids] == [4, 12]
    fractions = [report.fraction for report in traced["progress"]]
    assert fractions == sorted(fractions)


def test_pictures_show_resolved_depth_integer_and_screen_targets(traced):
    def pixel(name, x):
        return tuple(traced["surfaces"][name].picture.rgb()[3 * x : 3 * x + 3])

    assert pixel("pair", 5) == (255, 0, 0)
    assert (pixel("crowd", 5), pixel("crowd", 60)) == ((0, 0, 255), (0, 0, 0))
    for name in ("cascade #2", "ids"):
        assert pixel(name, 0)[0] < 40 < 215 < pixel(name, 49)[0]


def test_every_replay_of_a_simulation_starts_from_the_same_state(rig):
    rig.load("awkward")
    count = rig.ask("take_seen")["count"]
    result = rig.result(DrawsResult, "draws", DrawsOptions("simulate", QUICK))
    seen = rig.ask("take_seen")
    assert [draw.name for draw in result.passes[0].draws] == ["dispatch 0", "dispatch 1"]
    assert seen["range"] == [count + 1, count + 1]
    assert seen["count"] == count


@pytest.mark.parametrize("check", CHECKS)
def test_executor_conforms_and_leaves_the_state_as_it_was(rig, check):
    rig.load("awkward")
    before = rig.ask("state")
    rig.ask("run_check", check)
    assert rig.ask("state") == before


def test_all_passes_at_once_with_hundreds_of_draws_grouped(rig):
    rig.load("awkward")
    passes = rig.result(DrawsResult, "draws", DrawsOptions(None, QUICK)).passes
    assert [item.index for item in passes] == list(range(9))
    assert all(item.alone for item in passes)
    assert sum(draw.count for draw in passes[-1].draws) == 300
    crowd = passes[-1]
    added_ms = crowd.fixed.mean_ms + sum(draw.time.mean_ms for draw in crowd.draws)
    assert added_ms == pytest.approx(crowd.total.mean_ms, abs=1e-4)


@pytest.mark.parametrize("scene", ["awkward", "particles"])
def test_a_scene_replays_verified(rig, scene):
    rig.load(scene)
    name = {"awkward": "ids", "particles": "simulate"}[scene]
    quality = rig.result(DrawsResult, "draws", DrawsOptions(name, QUICK)).quality
    assert (quality.verified, quality.differences) == (True, ())


def test_scenes_passes_are_unused_unless_a_later_frame_reads_them(rig):
    rig.load("wasteful")
    result = rig.result(WhyResult, "why", WhyOptions(QUICK))
    unread = {f.pass_name: f.evidence.unread for f in (*result.findings, *result.trade_offs)}
    assert unread == {"dropped": ("dropped",), "counted": ("count",)}
    rig.step()


def test_tiles_of_a_transient_attachment(rig):
    rig.load("transient")
    result = rig.result(TilesResult, "tiles", TilesOptions(None, (2, 2), QUICK))
    assert result.quality.verified
    assert [bool(tile.time) for tile in result.surfaces[0].grids[-1].bins] == [True] * 4


def test_a_gpu_gets_ballast_while_python_encodes_and_a_software_adapter_none(rig):
    rig.load("awkward")
    rig.source.page.workers[0].evaluate(COUNT_BALLAST)
    counts = []
    for software in (True, False):
        rig.ask("pass_for_software", software)
        result = rig.result(DrawsResult, "draws", DrawsOptions("ids", QUICK))
        assert result.passes[0].alone
        counts.append(rig.source.page.workers[0].evaluate("ballast"))
    assert counts[0] == 0 < counts[1]


def test_a_cancel_restores_the_state_and_the_scene_goes_on(rig):
    rig.load("awkward")
    before = rig.ask("state")
    rig.source.send(StartJob(1, "tiles", codec.encode(TilesOptions("trail", (32, 23), 600))))
    rig.until(JobProgress, lambda report: report.fraction > 0)
    rig.source.send(CancelJob(1))
    assert JobDone(1, None) in rig.until(JobDone)
    assert rig.ask("state") == before
    rig.step()
    assert rig.ask("state") != before


def test_particles_are_where_they_were_after_a_replay(rig):
    rig.load("particles")
    before = rig.ask("state")
    rig.result(DrawsResult, "draws", DrawsOptions(None, QUICK))
    assert rig.ask("state") == before
    rig.step()
    assert rig.ask("state") != before


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("draws", {"pass_name": "nope"}, "Choose from: simulate, backup"),
        ("draws", {"seconds": -1}, "more than 0"),
        ("tiles", {"pass_name": "simulate"}, "not a render pass"),
        ("tiles", {"grid": [0, 4]}, "from 1 to 32"),
    ],
)
def test_bad_options_are_refused_with_the_remedy(rig, name, options, words):
    rig.load("awkward")
    end, _ = rig.job(name, options)
    assert end.problem.cause is ProblemCause.BAD_INPUT
    assert words in end.problem.message
