"""Draws, groups and findings are named after their objects, and are found again by those names."""

from dataclasses import replace

import pytest

from pyengine.capture.location import CodeLocation
from pyengine.compare.causes import draw_causes
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES
from pyengine.measurements.why.gpu_problems import problems
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY, Kind
from pyengine.replay.executor import OptionError
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.naming.choosing import choose_draws
from pyengine.replay.naming.groups import group_name, identity_of
from pyengine.replay.naming.owners import Owner, located
from tests.unit.replay.simulated.conftest import replay as replay
from tests.unit.replay.simulated.executor import SimulatedExecutor
from tests.unit.replay.simulated.frames import Draw, Frame

SMALL, POND = (0, 0, 16, 16), (0, 0, 160, 96)


@pytest.fixture
def step_ns():
    return 1


def owner(name, line, material="brick"):
    source = CodeLocation("src/village.ts", line)
    return Owner(name, "Mesh", ("Village",), material, 0, f"{name}#1/Village#1", (0,), source)


def village(houses=150, statue=400_000, fountain=100, build=0, backwards=False):
    """The statue and the fountain share the houses' pipeline, which is labelled after a house."""
    frame = Frame()
    brick = frame.painter(f"renderPipeline_house_{17 + build}", 1, 1)
    water = frame.painter(f"renderPipeline_water_{18 + build}", 200)
    drawn = [(owner(f"House_{n}", 10 + build), Draw(brick, SMALL, 12)) for n in range(houses)]
    drawn += [
        (owner("Statue", 20 + build, "marble"), Draw(brick, SMALL, statue)),
        (owner("Fountain", 25 + build, "marble"), Draw(brick, SMALL, fountain)),
        (owner("River", 30 + build, "water"), Draw(water, POND)),
    ]
    owners, draws = zip(*(reversed(drawn) if backwards else drawn), strict=True)
    frame.render("scene", draws)
    step = replace(frame.recorded.steps[0], owners=tuple(range(len(owners))))
    frame.recorded = replace(frame.recorded, steps=[step], owners=owners)
    return frame


def facts_of(frame):
    return FrozenFrame(SimulatedExecutor(frame, 1, 0), frame.recorded).facts(0)


def chosen(text, facts):
    return [facts[at].object for _, at in choose_draws({0: facts}, text)]


def test_findings_have_their_own_object_and_a_command_that_finds_it_again(replay):
    result = replay(WHY, village(), WhyOptions())
    found = {each.kind: each.identity for each in result.findings}
    dense, heavy = found[Kind.VERTEX], found[Kind.FRAGMENT]
    assert (dense.object, dense.material, dense.source.line) == ("Statue", "marble", 20)
    assert (heavy.object, heavy.material, heavy.source.line) == ("River", "water", 30)
    commands = {each.object: each.command for each in problems(result, ["game/"])}
    assert commands["River"] == "gpulens lines game/ --pass=scene --draw=River"
    assert all(commands.values())
    assert replay(LINES, village(build=5), LinesOptions(draw=heavy.id)).draw == "River"


def test_groups_keep_objects_apart_though_they_share_pipeline_and_geometry(replay):
    (scene,) = replay(DRAWS, village(fountain=12), DrawsOptions(picture_side=None)).passes
    names = {group.name: group.identity.source.line for group in scene.groups}
    assert names == {"Statue": 20, "Fountain": 25, "River": 30, "House (150 draws)": 10}


def test_objects_of_one_pipeline_are_listed_and_not_named_after_the_first():
    facts = facts_of(village(houses=3))
    assert group_name(facts, range(5)) == "Statue, Fountain and House (5 draws)"
    mixed = identity_of(facts, range(5))
    assert (mixed.material, mixed.source) == (None, None)
    assert len(chosen(mixed.choice, facts)) == 5


def test_a_whole_pass_has_a_line_only_if_all_of_its_draws_have_the_same():
    facts = facts_of(village(houses=3))
    houses = [each for each in facts if each.stem == "House"]
    assert identity_of(houses, ()).source.line == 10
    assert identity_of(houses, ()).object is identity_of(facts, ()).source is None


def test_ids_outlast_new_labels_lines_sizes_and_order():
    builds = village(3), village(3, statue=12, build=7, backwards=True)
    before, after = ({each.object: each.ids for each in facts_of(frame)} for frame in builds)
    assert before == after
    assert len({ids.own for ids in before.values()}) == 6


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("House_1", ["House_1"]),
        ("House", ["House_0", "House_1"]),
        ("House (2 draws)", ["House_0", "House_1"]),
        ("stat", ["Statue"]),
        ("marble", ["Statue", "Fountain"]),
        ("draw 4", ["River"]),
        # As 0.1.0 named them.
        ("renderPipeline_water_18", ["River"]),
        ("renderPipeline_house_17 (draw 2)", ["Statue"]),
        ("renderPipeline_house_17 (draw 0) and 3 with its pipeline", None),
    ],
)
def test_draw_takes_a_name_or_a_part_of_one(text, objects):
    facts = facts_of(village(houses=2))
    assert chosen(text, facts) == (objects or [each.object for each in facts[:4]])


def test_a_word_of_a_pipelines_label_finds_its_draws_where_no_engine_names_them():
    frame = Frame()
    labels = "renderPipeline_house_17", "renderPipeline_pond_18"
    frame.render("scene", [Draw(frame.painter(label, 1), SMALL) for label in labels])
    assert choose_draws({0: facts_of(frame)}, "pond") == [(0, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ta", "'ta' is part of several names. Choose from: Statue, Fountain."),
        ("Rivre", "No draw or dispatch is called 'Rivre'. Choose from: River, House,"),
        ("", "No draw or dispatch is called ''."),
    ],
)
def test_ambiguous_or_unknown_name_is_refused_with_the_choices(text, message):
    with pytest.raises(OptionError) as error:
        chosen(text, facts_of(village(houses=2)))
    assert str(error.value).startswith(message)


def test_compare_matches_by_object_when_two_of_one_pipeline_trade_sizes(replay):
    sides = village(3, 1000, 400_000), village(3, 400_000, 1000)
    a, b = (replay(DRAWS, side, DrawsOptions(picture_side=None)).passes[0] for side in sides)
    (cause,) = draw_causes(a, b)
    assert (cause.name, cause.a_ms < cause.b_ms / 10) == ("Statue", True)


def test_part_that_a_loader_added_gets_the_line_that_added_its_model():
    line = CodeLocation("src/level/load.ts", 7)
    (part,) = located([Owner("", "SkinnedMesh", ("Dragon",), stacks=(0, 1))], [None, line])
    assert (part.source, part.description) == (line, "SkinnedMesh in Dragon at load.ts:7")
