"""Random programs, valid and invalid, see the same with the probe as without, and lose no frame.

For a long run: `python -m tests.benchmarks.random_programs`.
"""

import re
from itertools import zip_longest

import pytest

from tests.browser.probe.driver import run_scenario
from tests.browser.probe.programs import random_program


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


def check_programs(programs, plain, probed):
    """Play them in a page with no probe, and in a watched one. Returns what they saw."""
    expected = run_scenario(plain, "player.playAll", programs)
    outcomes = probed.run("player.playAll", programs)
    probed.frames(sum(outcome["frames"] for outcome in outcomes))
    streams = probed.recorder.streams
    assert probed.problems == [], probed.problems
    for program, without, outcome, stream in zip(
        programs, expected, outcomes, streams, strict=True
    ):
        seed = f"seed {program['seed']}"
        different = differences(program, without["seen"], outcome["seen"])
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


def steady(text):
    # How far a map has got when a submit is checked is a race, with no probe too.
    return text and re.sub("while (mapped|pending map)", "while mapped", text)
