"""From options to what a task takes. The commands and the Python API share these checks."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gpulens._cli.flags import BrowserFlags, PageFlags, parse_setup
from gpulens._cli.options import (
    ReplaySecondsOption,
    SizeOption,
    check_seconds,
    parse_pair,
    refuse,
)
from gpulens._failures import InputError
from pyengine.compare.gate import DEFAULT_GATE, PAGE_TIMES

if TYPE_CHECKING:
    from gpulens._sources.opener import Setup
    from gpulens._sources.target import Target
    from gpulens._tasks.captures import Named
    from gpulens._tasks.recording import Length
    from pyengine.compare.verdicts import Outcome

DEFAULT_FRAMES = 300
SCENE_WARMUP_FRAMES = 10
#: The longest that targets take turns.
DEFAULT_SECONDS = 60


def parse_length(
    target: "Target",
    frames: int | None,
    seconds: float | None,
    runs: int | None,
    run: str | None,
    warmup: int | None,
) -> "Length":
    from gpulens._sources.target import SceneTarget
    from gpulens._tasks.recording import Length

    for option, count, least in (
        ("--frames", frames, 1),
        ("--runs", runs, 1),
        ("--warmup", warmup, 0),
    ):
        if count is not None and count < least:
            raise InputError(f"{option} is {count}. Give {least} or more.")
    if frames is not None and seconds is not None:
        raise InputError("Give either --frames or --seconds, not both.")
    if runs is not None:
        refuse({"--frames": frames, "--seconds": seconds}, "cannot be given with --runs")
    check_seconds(seconds)
    refuse_for_scene(target, {"--runs": runs, "--run": run})
    if warmup is None:
        # A page may submit only once, and a warm-up would throw that away.
        warmup = SCENE_WARMUP_FRAMES if isinstance(target, SceneTarget) else 0
    open_ended = frames is None and seconds is None and runs is None
    frames = DEFAULT_FRAMES if open_ended else frames
    return Length(frames, seconds, warmup, open_ended, runs=runs, run_name=run or "")


def refuse_for_scene(target: "Target", options: dict[str, object]) -> None:
    from gpulens._sources.target import SceneTarget

    if isinstance(target, SceneTarget):
        refuse(options, f"is for web pages, and {target.name} is a scene")


@dataclasses.dataclass(frozen=True)
class ReplayFlags:
    """What every replay takes."""

    seconds: ReplaySecondsOption = None
    size: SizeOption = None
    browser: BrowserFlags = dataclasses.field(default_factory=BrowserFlags)
    page: PageFlags = dataclasses.field(default_factory=PageFlags)

    def parse(self, target: str, run: str | None = None) -> tuple["Target", "Setup"]:
        from gpulens._sources.target import parse_target

        parsed = parse_target(target)
        refuse_for_scene(parsed, {"--run": run})
        setup = parse_setup([parsed], self.browser, self.size, self.page)
        check_seconds(self.seconds)
        return parsed, setup


def parse_grid(text: str) -> tuple[int, int]:
    from pyengine.measurements.tiles.saved import MAX_GRID_SIDE

    return parse_pair(text, "--grid", "columns and rows", MAX_GRID_SIDE, "4x4")


@dataclasses.dataclass(frozen=True, kw_only=True)
class CompareRequest:
    fail_above: str | None
    gate: list[str] | None
    seconds: float | None
    run: str | None
    why: bool
    force: bool
    size: str | None
    browser: BrowserFlags
    page: PageFlags

    @property
    def gating(self) -> bool:
        return self.fail_above is not None or bool(self.gate)

    def compare(self, a: "str | Named", b: "str | Named") -> "Outcome":
        """Each is a target, a capture's path, or a capture that is open already."""
        from gpulens._sources.target import is_capture, parse_target
        from gpulens._tasks.captures import Named, open_capture
        from gpulens._tasks.causes import explain_captures, explain_targets
        from gpulens._tasks.compare import compare_captures, compare_targets
        from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT, Rules

        given = None if self.fail_above is None else _parse_percent(self.fail_above)
        threshold = DEFAULT_THRESHOLD_PCT if given is None else given
        rules = Rules(_parse_gates(self.gate), given or 0)
        check_seconds(self.seconds)
        names = [side.name if isinstance(side, Named) else side for side in (a, b)]
        saved = [isinstance(side, Named) or is_capture(side) for side in (a, b)]
        if all(saved):
            refuse(self._for_targets(), "does not apply, because these are captures")
            sides = [
                side
                if isinstance(side, Named)
                else Named(str(Path(side)), open_capture(Path(side)))
                for side in (a, b)
            ]
            outcome = compare_captures(
                *sides, threshold_pct=threshold, force=self.force, rules=rules, run=self.run
            )
            return explain_captures(outcome, sides) if self.why else outcome
        if any(saved):
            capture, other = names if saved[0] else reversed(names)
            raise InputError(
                f"{capture} is a capture, but there is no capture named {other}. "
                "Give two captures, or two targets."
            )
        targets = [parse_target(name) for name in names]
        setup = parse_turns(targets, self.browser, self.size, self.page)
        outcome = compare_targets(
            targets[0],
            targets[1],
            setup,
            threshold_pct=threshold,
            gating=self.gating,
            seconds=self.seconds or DEFAULT_SECONDS,
            rules=rules,
            run=self.run,
        )
        return explain_targets(outcome, targets, setup, self.run) if self.why else outcome

    def _for_targets(self) -> dict[str, object]:
        return self.page.by_flag() | {
            "--seconds": self.seconds,
            "--size": self.size,
            "--stock-clock": self.browser.stock_clock or None,
            "--gpu": self.browser.gpu,
            "--browser-flag": self.browser.browser_flag or None,
        }


def parse_turns(
    targets: Sequence["Target"], browser: BrowserFlags, size: str | None, page: PageFlags
) -> "Setup":
    """For targets that take turns."""
    refuse({"--time-steps": page.time_steps}, "does not apply, because only the turns are timed")
    return parse_setup(targets, browser, size, page)


def _parse_gates(texts: list[str] | None) -> Sequence[str]:
    from pyengine.compare.figures import FIGURES

    known = [*DEFAULT_GATE, *PAGE_TIMES, *FIGURES]
    names = ",".join(texts or DEFAULT_GATE).lower().replace("_", "-").replace(",", " ").split()
    for name in names or [""]:
        if name not in known:
            raise InputError(f"--gate '{name}' should be one of: {', '.join(known)}.")
    return names


def _parse_percent(text: str) -> float:
    try:
        percent = float(text.strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise InputError(f"--fail-above is '{text}'. Give a percentage, as in 5% or 2.5%.")
    if 0 < percent < 1 and "%" not in text:
        raise InputError(
            f"--fail-above {text} could mean {percent:g}% or {percent:.0%}. Add the %."
        )
    return percent
