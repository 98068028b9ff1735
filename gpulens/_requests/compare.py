"""Checks the arguments of `compare`, and compares two captures or two targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gpulens import _arguments
from gpulens._arguments import optional, refuse, required
from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._options import DEFAULT_SECONDS, OptionsForGate, checked
from gpulens._sources.target import PageTarget, SceneTarget, is_capture, parse_target
from gpulens._tasks.captures import Named, open_capture
from gpulens._tasks.causes import explain_captures, explain_targets
from gpulens._tasks.compare import compare_targets
from gpulens._tasks.comparing.hitches import with_hitches
from gpulens._tasks.comparing.starts import with_startup
from gpulens._tasks.setup import setup_for_turns
from pyengine.compare.captures import Incomparable, compare_recordings
from pyengine.compare.figures import FIGURES, HITCHES
from pyengine.compare.gate import DEFAULT_GATE, PAGE_TIMES, STARTUP
from pyengine.compare.verdicts import DEFAULT_THRESHOLD_PCT, Outcome, Rules


class CompareRequest:
    """The checked arguments of `compare`, but for its two sides."""

    def __init__(
        self, judging: OptionsForGate, options: Mapping[str, object], *, why: bool, force: bool
    ) -> None:
        percent = None if judging["fail_above"] is None else _percent(judging["fail_above"])
        gates = optional("gate", judging["gate"], list)
        #: Whether the caller asked for a verdict of pass or fail.
        self.gating = percent is not None or bool(gates)
        self.options = checked(options)
        self._threshold_pct = DEFAULT_THRESHOLD_PCT if percent is None else percent
        self._rules = Rules(_gate_names(gates), percent or 0)
        self._seconds = _arguments.seconds(judging["seconds"])
        self._run = optional("run", judging["run"], str)
        self._why, self._force = required("why", why, bool), required("force", force, bool)

    def check_for_pages(self) -> None:
        """Refuses the options that two pages cannot take, before those pages exist."""
        setup_for_turns([PageTarget("")] * 2, self.options)

    def compare(self, a: str | Named, b: str | Named) -> Outcome:
        """Compares two sides. Each is a target, a capture's path, or a capture that is open."""
        names = [side.name if isinstance(side, Named) else side for side in (a, b)]
        saved = [isinstance(side, Named) or is_capture(side) for side in (a, b)]
        if all(saved):
            return self._of_captures(a, b)
        if any(saved):
            capture, other = names if saved[0] else reversed(names)
            raise InputError(
                f"{capture} is a capture, but there is no capture named {other}. "
                "Give two captures, or two targets."
            )
        return self._of_targets(*names)

    def _of_captures(self, *given: str | Named) -> Outcome:
        for_targets = self.options | {"seconds": self._seconds, "browser": None}
        refuse(for_targets, "does not apply, because these are captures")
        a, b = (
            side if isinstance(side, Named) else Named(str(Path(side)), open_capture(Path(side)))
            for side in given
        )
        try:
            comparison = compare_recordings(
                a.recorder,
                b.recorder,
                threshold_pct=self._threshold_pct,
                force=self._force,
                run=self._run,
                rules=self._rules,
            )
        except Incomparable as error:
            remedy = f" Give {option('force', True)} to compare them all the same."
            raise InputError(f"{error}{remedy if error.can_force else ''}") from None
        stream = a.recorder.main
        assert stream
        outcome = Outcome(comparison, a.name, b.name, stream.info.adapter, stream.clock_step_ns)
        return explain_captures(outcome, [a, b]) if self._why else outcome

    def _of_targets(self, *names: str) -> Outcome:
        a, b = map(parse_target, names)
        setup = setup_for_turns([a, b], self.options)
        seconds = self._seconds or DEFAULT_SECONDS
        if STARTUP in self._rules.gate_on:
            for scene in (each for each in (a, b) if isinstance(each, SceneTarget)):
                raise InputError.about("gate", f"{STARTUP} is for web pages, and {scene} is not.")
        outcome = compare_targets(
            a,
            b,
            setup,
            threshold_pct=self._threshold_pct,
            gating=self.gating,
            seconds=seconds,
            rules=replace(self._rules, gate_on=[n for n in self._rules.gate_on if n != STARTUP]),
            run=self._run,
        )
        if HITCHES in self._rules.gate_on:
            outcome = with_hitches(outcome, [a, b], setup, seconds, self._rules)
        if STARTUP in self._rules.gate_on:
            outcome = with_startup(outcome, [a, b], setup, seconds, self._run)
        return explain_targets(outcome, [a, b], setup, self._run) if self._why else outcome


def _gate_names(texts: list[str] | None) -> Sequence[str]:
    known = [*DEFAULT_GATE, *PAGE_TIMES, STARTUP, *FIGURES]
    names = ",".join(texts or DEFAULT_GATE).lower().replace("_", "-").replace(",", " ").split()
    for name in names or [""]:
        if name not in known:
            raise InputError.about("gate", f"'{name}' should be one of: {', '.join(known)}.")
    return names


def _percent(given: object) -> float:
    text = given if isinstance(given, str) else repr(required("fail_above", given, float))
    try:
        percent = float(text.strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise InputError.about("fail_above", f"is '{text}'. Give a percentage, as in 5% or 2.5%.")
    if 0 < percent < 1 and "%" not in text:
        doubt = f"{text} could mean {percent:g}% or {percent:.0%}. Add the %."
        raise InputError.about("fail_above", doubt)
    return percent
