import pytest

from pyengine.measurements.lines.shaders import Shaders, Use
from pyengine.replay.executor import OptionError
from pyengine.replay.frame import Ref
from pyengine.replay.variant import Original, Shader


def unlabelled(**pipelines):
    """Each pipeline's label, with the code of its vertex and fragment modules."""
    uses = []
    for handle, (label, codes) in enumerate(pipelines.items()):
        modules = (Shader(Ref(100 + ord(code)), "", code) for code in codes)
        original = Original(handle, {}, dict(zip(("vertex", "fragment"), modules, strict=True)))
        uses += [Use(original, stage, label) for stage in original.shaders]
    return Shaders(uses)


def places(uses):
    return [(use.original.handle, use.stage[0]) for use in uses]


def test_shared_module_is_named_after_the_pipeline_in_question_and_replaced_in_all():
    shaders = unlabelled(sky="aa", ground="aa", hud="bb")
    assert [shaders.name(handle, "fragment") for handle in range(3)] == ["sky", "ground", "hud"]
    for name in ("sky", "ground"):
        assert places(shaders.find(name)) == [(0, "v"), (0, "f"), (1, "v"), (1, "f")]


def test_pipelines_label_means_its_own_module_before_a_shared_one():
    shaders = unlabelled(blur="vb", tone="vt")
    assert [shaders.name(handle, "fragment") for handle in range(2)] == ["blur", "tone"]
    assert places(shaders.find("blur")) == [(0, "f")]
    assert shaders.name(1, "vertex").startswith("tone-")
    assert places(shaders.find(shaders.name(1, "vertex"))) == [(0, "v"), (1, "v")]


def test_label_of_two_modules_is_refused_with_the_name_of_each():
    shaders = unlabelled(sea="vf")
    names = ", ".join(shaders.name(0, stage) for stage in ("vertex", "fragment"))
    with pytest.raises(
        OptionError, match=f"Several shaders are called 'sea'. Choose from: {names}"
    ):
        shaders.find("sea")
