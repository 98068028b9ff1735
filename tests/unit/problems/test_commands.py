"""Every kind of problem has a command that the command line accepts."""

import shlex
from dataclasses import replace

import pytest

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.usage.retention import HEAP
from pyengine.capture.contents import CauseKind, Hitch, HitchCause, HitchSide
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.usage import Usage
from pyengine.gpu.resource import Resource
from pyengine.measurements.why import problems as gathering
from pyengine.measurements.why.calls import saved as calls
from pyengine.measurements.why.saved import Evidence, Finding, Fix, Kind, WhyResult
from pyengine.present.problems import hitches, leaks, observed, readback, script, startup
from pyengine.replay.proof.verify import resource_name
from tests.unit.code.test_piles import FRAMES, site, watch
from tests.unit.commands.test_waits_and_freezes import changed
from tests.unit.lanes.simulated import page
from tests.unit.problems.test_readback import reading_back
from tests.unit.released.stand_ins import commands
from tests.unit.replay.results import ms
from tests.unit.startup.test_path import planted

TYPED = ("my game/", "--viewport=800x600")
FACTS = Evidence(size=(64, 64), resources=("Sonar",), frames=15, workgroup_sizes=((1,), (64,)))
NOTHING = WhyResult(4, 10, 0, (), (), (), ReplayQuality())


def of_finding(kind, draw=None, **facts):
    recorder, finding = page({}), Finding("main", draw, kind, ms(3), replace(FACTS, **facts))
    recorder.typed = TYPED
    (found,) = gathering.problems(replace(NOTHING, findings=(finding,)), Bound.GPU, recorder)
    return found


def check(problem):
    assert problem.command, problem.kind
    program, name, *words = shlex.split(problem.command)
    parsed = commands()[f"{program} {name}"].make_context(name, words).params
    assert (parsed["target"], parsed["viewport"]) == ("my game/", "800x600")


def stuttering():
    recorder = page({})
    recorder.main.hitches += [
        Hitch(20, HitchSide.CPU, 200, 16, causes=(HitchCause(kind, "it", 180),))
        for kind in CauseKind
    ]
    return recorder


def leaking():
    recorder = changed(page({}), lambda raw: setattr(raw, "usage", Usage()))
    recorder.add_tracks([watch(site("view", FRAMES), site(HEAP, FRAMES, 9000)).as_track()])
    return recorder


#: By finder, a recording with its problems, and their kinds.
RECORDINGS = {
    hitches.problems: (stuttering, set(CauseKind)),
    leaks.problems: (leaking, {"leak", "heap"}),
    readback.problems: (lambda: reading_back(45), {"readback"}),
    script.problems: (
        lambda: page({"tick flock": 50, "loop@lib cull@lib": 30}, garbage={"tick wander": 4e6}),
        {"function", "garbage"},
    ),
    startup.problems: (planted, {"download", "function", "compile"}),
}


@pytest.mark.parametrize("find", observed._FINDERS, ids=lambda find: find.__module__)
def test_each_observed_problem_has_a_command(find):
    make, kinds = RECORDINGS[find]
    recorder = make()
    recorder.typed = TYPED
    found = list(find(recorder))
    assert {each.kind for each in found} == kinds
    for each in found:
        check(each)


@pytest.mark.parametrize("kind", Kind)
def test_each_finding_on_the_gpu_has_a_command(kind):
    fixes = {Kind.PASSES: set(Fix) - {Fix.REVERSED}, Kind.OVERDRAW: {None, Fix.REVERSED}}
    for fix in fixes.get(kind, {None}):
        for draw in (None, "-it's Sea"):
            check(of_finding(kind, draw, fix=fix))


@pytest.mark.parametrize("fix", calls.Fix)
def test_each_fix_to_the_calls_has_a_command(fix):
    priced = calls.PricedFix(fix, calls.Subject({"createBuffer": 9}), ms(5), in_script=True)
    recorder, result = page({}), replace(NOTHING, calls=calls.CallPrices(20, (priced,)))
    recorder.typed = TYPED
    (found,) = gathering.problems(result, Bound.CPU, recorder)
    check(found)


@pytest.mark.parametrize(
    ("kind", "facts", "words"),
    [
        (Kind.UNCHANGED, {}, "draws --pass=main"),
        (Kind.UNCHANGED, {"passes": 6}, "draws"),
        (Kind.MIPMAPS, {"draw": "Road"}, "lines --pass=main --draw=Road"),
        (Kind.PASSES, {"passes": 24, "fix": Fix.FEWER}, "lines --pass=main"),
        (Kind.PASSES, {"passes": 24, "fix": Fix.MERGED}, "draws"),
    ],
)
def test_a_command_looks_at_what_the_finding_is_about(kind, facts, words):
    _, name, _, *flags, _ = shlex.split(of_finding(kind, **facts).command)
    assert [name, *flags] == words.split()


def test_a_label_is_quoted_and_a_description_is_not():
    resources = (
        Resource("Sonar", 0, 64),
        Resource("", 0, 4096),
        Resource("", 0, 64, 64, format="depth24plus"),
    )
    text = of_finding(Kind.UNCHANGED, resources=tuple(map(resource_name, resources))).text
    assert "write 'Sonar' and a buffer of 4,096 bytes and a depth24plus texture of 64x64," in text
