"""Words for the result of `tune`: the fastest version of a kernel, and what limits it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pyengine.analysis.recorder import Recorder
from pyengine.measurements.tune.saved import Candidate, Limits, TuneResult, described
from pyengine.present import conditions
from pyengine.present.commands import advising, more_seconds, target_words
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Terms, Tone
from pyengine.present.problems.kernel_limits import ADVICE, LIMITS
from pyengine.present.units import (
    MISSING,
    counted,
    duration,
    elided,
    interval,
    left_to_json,
    shortened,
    size,
)
from pyengine.replay.rewrites.limits import Limit

_MOST_ROWS = 12
# Of the least time. Nearer than this, little is left to gain.
_NEAR = 1.3
# A smaller lead that does not hold is the luck of the search.
_LARGE_PCT = 5


def sections(recorder: Recorder, result: TuneResult) -> Iterator[Section]:
    """Yields what the command prints."""
    yield from outcome(result, target_words(recorder))
    yield conditions.of_replay(recorder, result)


def saved(result: TuneResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    yield from outcome(result)


def one_line(recorder: Recorder, result: TuneResult) -> str:
    """Returns the best candidate, and the limit."""
    return f"{headline(result)} {_limited(result)}"


def headline(result: TuneResult) -> str:
    """Returns which candidate is faster, and by how much."""
    name, best = elided(result.kernel, 60), result.best
    if not (best and best.change_pct is not None and best.ci95_pct):
        return f"{name}: no faster version was found in {counted(len(result.tried), 'candidate')}."
    low, high = best.ci95_pct
    return (
        f"{name}: workgroup size {described(best)} takes {-best.change_pct:.1f}% less time "
        f"(95% interval {-high:.1f}% to {-low:.1f}%)."
    )


def outcome(result: TuneResult, target: Sequence[str] = ()) -> Iterator[Section]:
    """Yields the answer, the limit, and the candidates."""
    own = Candidate(result.workgroup_size, {}, result.workgroups)
    time = result.original
    took = f"{duration(time.mean_ms)} ({interval(time.ci95_ms)})" if time else "no time"
    calls = f", in the costliest of its {result.calls:,} dispatches" if result.calls > 1 else ""
    terms = {"Now": f"{_change(own)}: {took}{calls}"}
    if result.best:
        terms["Change to"] = _change(result.best)
    if result.identity.source:
        terms["Dispatched at"] = str(result.identity.source)
    if result.tolerance:
        terms["Tolerance"] = f"{result.tolerance:g}"
    notes: list[Block] = [Line(text, Tone.DOUBT) for text in result.remarks]
    if open_ends := " ".join(_open_ends(result)):
        again = f"Run it again with {more_seconds(result.seconds)}."
        notes.append(Line(f"{open_ends} {again}", Tone.DOUBT))
    yield Section(headline(result), [Terms(terms.items()), *notes])
    yield Section(_limited(result), list(_limit_blocks(result, target)))
    if timed := [each for each in result.tried if not each.error]:
        yield Section("The search's own times", _timed_blocks(timed))
    if rejected := [each for each in result.tried if each.error]:
        yield Section("Rejected", _rejected_blocks(rejected))


def source(result: TuneResult) -> str:
    """Returns the WGSL to save, under a comment that says how to dispatch it."""
    if not (best := result.best):
        return result.code
    lines = [f"Tuned to {_change(best)}."]
    if best.workgroup_size != result.workgroup_size:
        was = _listed(result.workgroup_size)
        lines.append(f"It was {was}. Along each side, dispatch ceil(threads / size) workgroups.")
    lines.append("A value in the pipeline's `constants` wins over a default here: change it too.")
    shown = lines if "override" in result.code else lines[:-1]
    return "".join(f"// {line}\n" for line in shown) + result.code


def _open_ends(result: TuneResult) -> Iterator[str]:
    """Yields what more time could settle."""
    lead = next((each for each in result.tried if not each.error), None)
    if not result.best and lead and (lead.change_pct or 0) < -_LARGE_PCT:
        yield f"Size {described(lead)} led the search, but was not clearly faster when timed again."
    if result.untried:
        yield f"Time ran out before {counted(result.untried, 'more candidate')}."


def _change(candidate: Candidate) -> str:
    """Returns the candidate as the code that makes it."""
    parts = [f"@workgroup_size({_listed(candidate.workgroup_size)})"]
    if candidate.workgroups:
        parts.append(f"dispatchWorkgroups({_listed(candidate.workgroups)})")
    if candidate.constants:
        values = {name: int(v) if v % 1 == 0 else v for name, v in candidate.constants.items()}
        parts.append(f"constants {json.dumps(values)}")
    return ", ".join(parts)


def _listed(sides: Sequence[int]) -> str:
    return ", ".join(map(str, sides)).removesuffix(", 1").removesuffix(", 1")


def _interval(candidate: Candidate) -> str:
    return "{:+.1f}% to {:+.1f}%".format(*candidate.ci95_pct) if candidate.ci95_pct else MISSING


def _limited(result: TuneResult) -> str:
    name = LIMITS.get(result.limits.limit)
    it = "So changed, it" if result.best else "It"
    return f"{it} is limited by {name}." if name else "No one limit could be told."


def _limit_blocks(result: TuneResult, target: Sequence[str]) -> Iterator[Block]:
    limits = result.limits
    if limits.whole and limits.empty:
        lean = limits.without_memory
        without = f", {duration(lean.mean_ms)} with no loads or stores," if lean else ","
        yield (
            f"It takes {duration(limits.whole.mean_ms)}{without} and "
            f"{duration(limits.empty.mean_ms)} as an empty kernel."
        )
    if least := _least(limits):
        yield least
    if limits.limit is Limit.ARITHMETIC:
        text = f"{ADVICE[limits.limit]} Its lines can be timed."
        chosen = [f"--draw={choice}"] if (choice := result.identity.choice) else []
        yield advising(text, target, "lines", f"--pass={result.pass_name}", *chosen)
    elif limits.limit in ADVICE:
        yield ADVICE[limits.limit]


def _least(limits: Limits) -> str | None:
    if not (limits.least_ms and limits.bound_bytes and limits.whole):
        return None
    text = (
        f"It binds {size(limits.bound_bytes)}. At the {limits.bandwidth_gb_s:,.4g} GB/s that this "
        f"device copies, moving that once takes {duration(limits.least_ms)}."
    )
    ratio = limits.whole.mean_ms / limits.least_ms
    if ratio < 1 / _NEAR:
        return f"{text} The kernel is faster, so it touches only a part, or finds it in a cache."
    if ratio <= _NEAR and limits.limit is Limit.MEMORY:
        return f"{text} The kernel is near that, so only fewer bytes will help."
    return text


def _timed_blocks(timed: Sequence[Candidate]) -> list[Block]:
    rows = [
        Row(
            [
                Name(described(c)),
                MISSING if c.change_pct is None else f"{c.change_pct:+.1f}%",
                _interval(c),
            ]
        )
        for c in timed[:_MOST_ROWS]
    ]
    more = [f"{len(timed) - _MOST_ROWS:,} more were slower."] if timed[_MOST_ROWS:] else []
    return [Table(("candidate",), ("change", "95% interval"), rows, lead="change"), *more]


def _rejected_blocks(rejected: Sequence[Candidate]) -> list[Block]:
    by_error = defaultdict(list)
    for each in rejected:
        by_error[each.error].append(described(each))
    blocks: list[Block] = [
        f"{shortened('; '.join(names), 120)}: {error}" for error, names in by_error.items()
    ]
    if blocks[_MOST_ROWS:]:
        blocks[_MOST_ROWS:] = [left_to_json(len(blocks) - _MOST_ROWS, "more reason")]
    if any(each.same_output is False for each in rejected):
        blocks.append(
            "Another size keeps the output if the kernel returns past the end of its data, and has "
            "its size in one constant. For rounding alone, give a tolerance."
        )
    return blocks
