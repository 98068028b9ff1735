"""Random programs, valid and invalid, see the same with the probe as without, and lose no frame.

For a long run: `python -m tests.benchmarks.random_programs --replay`.
"""

import re
import time
from itertools import zip_longest

import pytest

from gpulens._sources.page import Arming
from gpulens._sources.page.replays import WAITING
from pyengine.capture import codec
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS
from pyengine.protocol import CancelJob, JobDone, JobFailed, JobProgress, StartJob
from tests.browser.probe.driver import run_scenario
from tests.browser.probe.random_programs.programs import random_program


@pytest.mark.parametrize(("seeds", "animated"), [(range(24), False), (range(24, 36), True)])
def test_random_programs_see_no_difference_and_every_frame_is_counted(
    watch, page, pages_url, seeds, animated
):
    programs = [random_program(seed, animated=animated) for seed in seeds]
    page.goto(pages_url)
    outcomes = check_programs(programs, page, watch())
    results = [text for each in outcomes for text in each["seen"]["results"] if text]
    assert any(each["seen"]["uncaptured"] for each in outcomes)
    assert any(text.startswith("TypeError") for text in results)
    assert len({text for text in results if text.startswith("bytes")}) > len(programs)


@pytest.mark.parametrize(
    ("seeds", "animated", "frame"),
    [(range(36, 48), False, 0), ([*range(48, 54), 1000], True, 0), (range(54, 78, 2), False, 2)],
)
def test_random_programs_see_no_difference_with_a_replay_in_their_middle(
    watch, page, pages_url, seeds, animated, frame
):
    programs = [random_program(seed, animated=animated) for seed in seeds]
    page.goto(pages_url)
    outcomes = check_programs(programs, page, watch(arming=Arming(frame)), play_with_replays)
    assert sum(outcome["verified"] is True for outcome in outcomes) >= len(programs) / 4


def test_error_of_a_pass_that_begins_inside_another_quotes_the_pages_call(watch, page, pages_url):
    programs = [random_program(1065, animated=animated) for animated in (False, True)]
    page.goto(pages_url)
    assert "is locked while" in str(check_programs(programs, page, watch()))


def test_upload_with_null_for_its_layout_leaves_timing_on(watch, page, pages_url):
    program = random_program(20003, animated=False)
    assert any(step[1] == "writeTexture" and step[2][2] is None for step in program["steps"])
    page.goto(pages_url)
    check_programs([program], page, watch())


def play_all(probed, programs):
    return probed.run("player.playAll", programs)


def play_with_replays(probed, programs):
    """A frame of each program is frozen, and replayed once it has gone on as far as it can."""
    outcomes = []
    for job, program in enumerate(programs, 1):
        probed.run("player.playUntilHalfway", program)
        probed.until(lambda job=job: len(probed.recorder.streams) == job)
        end = replay_if_frozen(probed, job)
        verified = end.result["quality"]["verified"] if getattr(end, "result", None) else None
        outcomes.append({**probed.run("player.playOn"), "verified": verified})
        if program["valid"] and ["device", "destroy", [], ""] not in program["steps"]:
            assert isinstance(end, JobDone), (program["seed"], end)
            assert verified is not False, (program["seed"], end.result["quality"])
    return outcomes


def replay_if_frozen(probed, job):
    def reports(kind):
        return [report for report in probed.all_of(kind) if report.job == job]

    def frozen():
        return any(report.activity != WAITING for report in reports(JobProgress))

    options = codec.encode(DrawsOptions(None, 0.001))
    probed.source.send(StartJob(job, DRAWS, options, probed.recorder.streams[-1].info.id))
    probed.until(lambda: frozen() or reports(JobFailed) or probed.run("player.hasStopped"))
    # A program that has run no pass by now has no frame to give.
    give_up = time.monotonic() + 0.4
    probed.until(lambda: frozen() or reports(JobFailed) or time.monotonic() > give_up)
    if not frozen():
        probed.source.send(CancelJob(job))
    probed.until(lambda: reports(JobDone | JobFailed))
    return reports(JobDone | JobFailed)[0]


def check_programs(programs, plain, probed, play=play_all):
    """Play them in a page with no probe, and in a watched one. Returns what they saw."""
    expected = run_scenario(plain, "player.playAll", programs)
    outcomes = play(probed, programs)
    probed.frames(sum(outcome["frames"] for outcome in outcomes))
    streams = probed.recorder.streams
    assert probed.problems == [], probed.problems
    for program, without, outcome, stream in zip(
        programs, expected, outcomes, streams, strict=True
    ):
        seed = f"seed {program['seed']}"
        different = differences(program, without["seen"], outcome["seen"])
        if play is play_with_replays:
            different = [pair for pair in different if len(set(map(copies_aside, pair[1:]))) > 1]
        assert not different, (seed, different[:2])
        numbers = [frame.raw.number for frame in stream.frames]
        assert numbers == list(range(without["frames"])), (seed, numbers)
        if program["valid"]:
            assert outcome["seen"]["uncaptured"] == [], seed
            for frame in stream.frames[: outcome["awaited"]]:
                assert set(frame.lost_reasons) <= {"own_queries"}, (seed, frame.lost_reasons)
    return outcomes


def differences(program, without, probed):
    pairs = [
        *zip(program["steps"], without["results"], probed["results"], strict=True),
        *(("uncaptured", *two) for two in zip_longest(without["uncaptured"], probed["uncaptured"])),
        ("lost", without["lost"], probed["lost"]),
    ]
    return [pair for pair in pairs if steady(pair[1]) != steady(pair[2])]


def copies_aside(text):
    """Where the browser quotes a resource's usage, it has those that an armed probe adds too."""
    added = {"CopySrc", "CopyDst", "TextureBinding", "None"}

    def others(match):
        return str(sorted(set(re.findall(r"\w+", match[0])) - added))

    return text and re.sub(r"(Buffer|Texture)Usage::(\([\w|]+\)|\w+)", others, steady(text))


def steady(text):
    """Without what changes from run to run inside the browser, or says nothing of the program."""
    # Of several objects at fault, it names the first in a hash set.
    text = re.sub(r'( \(unlabeled\)| "my \w+")(?=\] used (in submit )?while)', "", text or "")
    # How far a map has got when a submit is checked is a race.
    return re.sub("while (mapped|pending map)", "while mapped", text)
