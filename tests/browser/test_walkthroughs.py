"""The manual's walk-throughs: each command as it is printed there, and what is said of it."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SECTIONS = dict(
    section.split("\n", 1)
    for section in (ROOT / "docs/walkthroughs.md").read_text(encoding="utf-8").split("\n## ")[1:]
)


def add_line(file, diff):
    context, added = (line[1:] for line in diff.splitlines())
    source = file.read_text()
    assert source.count(context) == 1
    file.write_text(source.replace(context, f"{context}\n{added}"))


@pytest.fixture
def follow(start_gpulens, tmp_path):
    """Returns what each command of a section printed."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(line):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "gpulens"
        process = start_gpulens(*arguments)
        out, err = process.communicate(timeout=300)
        status = int(line.partition("# status")[2] or 0)
        assert process.returncode == status, f"{line}\n{out}\n{err}"
        return out

    def follow_section(title):
        printed = []
        for language, text in re.findall(r"```(\w+)\n(.*?)```", SECTIONS[title], re.DOTALL):
            if language == "diff":
                add_line(tmp_path / "ground.wgsl", text)
            elif language == "sh":
                printed += map(run, text.splitlines())
        return printed

    return follow_section


def test_the_manual_has_no_walk_through_that_is_not_followed_here():
    assert list(SECTIONS) == ["A slow game", "A slow model", "A gate in CI"]


def test_a_slow_game(follow, tmp_path):
    why, lines, tried, _ = follow("A slow game")
    assert "main / ground: its fragment shader" in why
    assert "Costliest: line 31," in lines
    assert "Verified" in tried
    assert 0 < float(re.search(r"The largest difference is (0\.\d+)", tried)[1]) < 0.02
    assert (tmp_path / "tiles.png").read_bytes().startswith(b"\x89PNG")


def test_a_slow_model(follow, tmp_path):
    recorded, kernels = follow("A slow model")
    assert "50 runs in 50 submits" in recorded
    calls = dict(re.findall(r"^(MatMul|Gelu|Softmax) +64x1x1 +\d+ +(\d+)", kernels, re.MULTILINE))
    assert calls == {"MatMul": "3", "Gelu": "2", "Softmax": "1"}
    assert "MatMul" in (tmp_path / "kernels.html").read_text(encoding="utf-8")


def test_a_gate_in_ci(follow, tmp_path):
    # A busy machine can hide twice the lights, so the page starts from far fewer.
    script = tmp_path / "examples/game/main.js"
    source = script.read_text()
    assert source.count("?? 64") == 1
    script.write_text(source.replace("?? 64", "?? 2"))
    by_time, by_counts, _, kept, broken = follow("A gate in CI")
    assert re.search(r"FAIL: more than 5% slower: .*main", by_time)
    assert "PASS" in by_counts and "PASS" in kept
    assert "FAIL" in broken
