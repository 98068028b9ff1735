"""What a scene may put in its descriptors, and ask of the device."""

import pytest

from gpulens._errors import Error
from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import parse_target
from pyengine.protocol import Frames, SetTiming

NUMPY = '''
import numpy as np
from pyengine import *

n = np.int64
CODE = """
override gain: f32;
@compute @workgroup_size(1) fn work() { _ = gain; }
@vertex fn corner() -> @builtin(position) vec4f { return vec4f(0); }
@fragment fn shade() -> @location(0) vec4f { return vec4f(1); }
"""

class Numbers(Scene):
    def controls(self):
        return [Control("groups", n(4), n(1), n(8), np.float32(1))]

    def build(self):
        gpu = self.device
        module = gpu.createShaderModule(code=CODE)
        stage = {"module": module, "constants": {"gain": np.float32(2)}}
        work = gpu.createComputePipeline(layout="auto", compute=stage)
        colour = {"module": module, "targets": [{"format": "rgba8unorm"}]}
        paint = gpu.createRenderPipeline(layout="auto", vertex={"module": module}, fragment=colour)
        size, usage = np.array([16, 8]), np.uint32(TextureUsage.RENDER_ATTACHMENT)
        texture = gpu.createTexture(size=size, format="rgba8unorm", usage=usage, mipLevelCount=n(2))
        view = texture.createView(baseMipLevel=n(1), mipLevelCount=n(1))
        stencil = gpu.createTexture(size=size, format="stencil8", usage=usage).createView()
        data = gpu.createBuffer(size=n(32), usage=BufferUsage.INDIRECT | BufferUsage.COPY_DST)
        gpu.queue.writeBuffer(data, n(4), np.ones(3, np.uint32))
        groups = (n(4), np.array([2, 2]), (n(1), 2))
        dispatches = [*(Dispatch(work, g) for g in groups), Dispatch(work, indirect=(data, n(4)))]
        draw = Draw(paint, n(3), instances=n(2), scissor=np.array([0, 0, 4, 4]))
        target = {"view": view, "loadOp": "clear", "storeOp": "store", "resolveTarget": None}
        target["clearValue"] = np.zeros(4)
        mask = {"view": stencil, "stencilLoadOp": "clear", "stencilStoreOp": "discard"}
        return [
            ComputePass("numbers", dispatches),
            RenderPass("colour", {"colorAttachments": [target]}, [draw]),
            RenderPass("mask", {"depthStencilAttachment": mask}, []),
            Copy("clear", "clearBuffer", [data, n(16), n(16)]),
        ]
'''
NEEDY = '''
from pyengine import ComputePass, Dispatch, Scene

CODE = """enable subgroups;
var<workgroup> wide: array<f32, 5000>;
@compute @workgroup_size(1) fn work() {{ wide[0] = subgroupAdd(1.0); }}"""

class Needy(Scene):
    required_features = {features}
    required_limits = {limits}

    def build(self):
        module = self.device.createShaderModule(code=CODE)
        work = self.device.createComputePipeline(layout="auto", compute={{"module": module}})
        return [ComputePass("needy", [Dispatch(work)])]
'''
CROWD = """
from pyengine import ComputePass, Scene

class Crowd(Scene):
    def build(self):
        return [ComputePass("crowd", [])] * 2100
"""


@pytest.fixture(scope="module")
def run(browser, site_url, tmp_path_factory):
    """Loads a scene's source, and gives its first frame in which every pass has its queries."""
    path = tmp_path_factory.mktemp("scene") / "scene.py"
    with open_scene(browser, site_url, parse_target("calibration"), (64, 64)) as source:
        source.send(SetTiming(True))

        def run(text, first_pass):
            path.write_text(text, encoding="utf-8")
            source.load(parse_target(str(path)))
            reports = (report for _ in range(300) for report in source.poll(0.2))
            frames = (f for report in reports if isinstance(report, Frames) for f in report.frames)
            return next(
                f for f in frames if f.passes[0].name == first_pass and not (f.lost or f.untimed)
            )

        yield run


def test_numpy_numbers_an_unset_resolve_target_and_a_lone_stencil_are_taken_as_meant(run):
    frame = run(NUMPY, "numbers")
    (colour,), (mask,) = (info.attachments for info in frame.passes[1:3])
    assert (colour.width, colour.height, colour.resolved) == (8, 4, False)
    assert (mask.format, mask.load, mask.store) == ("stencil8", "clear", "discard")
    assert all(frame.stamps)


def test_a_scene_gets_an_optional_feature_and_more_than_a_default_limit(run):
    needs = {"features": ["subgroups"], "limits": {"maxComputeWorkgroupStorageSize": 20_000}}
    assert all(run(NEEDY.format(**needs), "needy").stamps)


@pytest.mark.parametrize(
    ("features", "limits", "words"),
    [
        (["shader-f8"], {}, r"Needy needs the feature 'shader-f8', which the adapter \(.*\) lacks"),
        ([], {"maxBindGroups": 1000}, r"needs maxBindGroups of 1,000, and the .* offers \d"),
        ([], {"minUniformBufferOffsetAlignment": 1}, "needs minUniformBufferOffsetAlignment of 1,"),
        ([], {"max_bind_groups": 1}, "'max_bind_groups', which this browser does not know"),
    ],
)
def test_a_need_that_the_adapter_cannot_meet_is_named(run, features, limits, words):
    with pytest.raises(Error, match=words) as error:
        run(NEEDY.format(features=features, limits=limits), "needy")
    assert "\n" not in str(error.value)


def test_more_passes_than_one_query_set_holds_are_all_timed(run):
    stamps = list(run(CROWD, "crowd").stamps)
    assert len(stamps) == 4200 and stamps[0] > 0 and stamps == sorted(stamps)
