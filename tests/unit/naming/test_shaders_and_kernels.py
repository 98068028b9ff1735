"""`lines` leads with the entry point's line, and kernels say what their labels and shaders do."""

import pytest

from pyengine.capture.location import CodeLocation
from pyengine.measurements.kernels.labels import tensors_in
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS
from pyengine.measurements.lines import wording
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.origins import matched
from pyengine.measurements.lines.saved import LINES
from tests.unit.replay.simulated.conftest import replay as replay
from tests.unit.replay.simulated.frames import Draw, Frame


@pytest.fixture
def step_ns():
    return 1


def filler(name, count):
    """Returns cheap statements that end in a value called `name`."""
    steps = (f"let {name}{at + 1} = {name}{at} * 0.99 + 1e-3;" for at in range(count))
    return f"let {name}0 = seed;\n" + "\n".join(steps) + f"\nlet {name} = {name}{count};\n"


@pytest.mark.parametrize("seconds", [0.01, None])
def test_entry_points_call_leads_and_not_the_library_under_it(replay, seconds):
    frame = Frame()
    water = frame.painter("water", f"{filler('a', 40)}let waves = noise(a);\nreturn waves + a;")
    module = frame.objects[frame.objects[water.handle]["fragment"]["module"].handle]
    module["code"] = (
        "fn costs_100(x: vec4f) -> vec4f { return sin(x); }\n"
        f"fn hash(seed: vec4f) -> vec4f {{\n{filler('h', 6)}return costs_100(h);\n}}\n"
        f"fn noise(seed: vec4f) -> vec4f {{\n{filler('n', 30)}return hash(n) * 0.5;\n}}\n"
    ) + module["code"]
    frame.render("main", [Draw(water)])
    result = replay(LINES, frame, LinesOptions(seconds=seconds))
    top = wording.costly_path(result)[0]
    assert (top.function, top.depth) == ("paint", 0)
    assert wording.headline(result).startswith(f"Costliest: line {top.line},")


def test_like_lines_get_their_sources_in_order_or_not_at_all():
    one, other = CodeLocation("a.js", 1), CodeLocation("a.js", 2)
    code = "\tx = f();\n\ty = g();\n\tx = f();\n\ty = g();\n\tz = 1;"
    written = [("x = f()", one), ("x = f()", other), *(("y = g()", s) for s in (one, other, one))]
    assert matched(code, written) == {1: one, 3: other}


def test_kernel_has_its_workgroup_size_and_the_nodes_of_its_passes(replay):
    frame = Frame()
    matmul = frame.kernel("MatMul", 4, threads=32)
    for layer in range(2):
        frame.compute("layer", [(matmul, 100)])
        frame.recorded.steps[-1].descriptor["label"] = f"/layer.{layer}/dense [1,384] [384,768]"
    (kernel,) = replay(KERNELS, frame, KernelsOptions()).kernels
    (shape,) = kernel.shapes
    assert (kernel.workgroup_size, shape.tensors) == ((32, 1, 1), ((1, 384), (384, 768)))
    assert [node.split()[0] for node in shape.nodes] == ["/layer.0/dense", "/layer.1/dense"]


@pytest.mark.parametrize(
    ("kernel", "labels", "tensors"),
    [
        ("conv_1x224x224", [""], ((1, 224, 224),)),
        ("add", ["a (2, 3)", "b (4, 5)"], ()),
        ("matmul_f16x4", ["layer[3]"], ()),
    ],
)
def test_shapes_are_given_only_where_labels_spell_them_out_and_agree(kernel, labels, tensors):
    assert tensors_in(kernel, labels) == tensors
