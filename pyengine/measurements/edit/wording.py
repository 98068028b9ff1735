"""Words for the result of `try`: what an edit of a shader changed."""

from collections.abc import Iterator

from pyengine.analysis.recorder import Recorder
from pyengine.capture.usage import quoted_resource
from pyengine.measurements.edit.saved import Output, TryResult
from pyengine.present import conditions
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Terms, Tone
from pyengine.present.units import counted, duration, elided, interval, shortened

_MOST_ROWS, _MOST_PLACES = 120, 3
_VERDICTS = {
    "faster": ("Faster", Tone.GOOD),
    "slower": ("Slower", Tone.BAD),
    "same": ("The same", Tone.STRONG),
    "unclear": ("Unclear", Tone.DOUBT),
}


def sections(recorder: Recorder, result: TryResult) -> Iterator[Section]:
    """Yields what the command prints."""
    yield conditions.of_replay(recorder, result)
    yield Section("", outcome(result))


def saved(result: TryResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", [*conditions.replay_notes(result.quality), *outcome(result)])


def one_line(recorder: Recorder, result: TryResult) -> str:
    """Returns the verdict, and what the edit changes."""
    return f"{verdict(result).text} {changes(result).text}"


def verdict(result: TryResult) -> Line:
    """Returns a line that says whether the edit is faster, and by how much."""
    word, tone = _VERDICTS.get(result.verdict, _VERDICTS["unclear"])
    change = "the passes took no time that could be measured"
    if result.change_pct is not None and result.ci95_pct:
        low, high = result.ci95_pct
        change = f"{result.change_pct:+.1f}% (95% interval {low:+.1f}% to {high:+.1f}%)"
    return Line(f"{word}: {change}.", tone)


def outcome(result: TryResult) -> list[Block]:
    """Returns the verdict, what the edit changed, and both times."""
    terms = {"Shader": result.shader, "Passes": shortened(", ".join(result.passes), 200)}
    if edit := which_edit(result):
        terms["Edit"] = edit
    for name, own in (("Original", result.original), ("Edited", result.edited)):
        terms[name] = f"{duration(own.mean_ms)} ({interval(own.ci95_ms)})" if own else "no time"
    changed = [output for output in result.outputs if output.changed]
    blocks: list[Block] = [verdict(result), changes(result), Terms(terms.items())]
    if changed[1:]:
        rows = [
            Row([Name(each.resource), _amount(each), _largest(each)])
            for each in changed[:_MOST_ROWS]
        ]
        blocks.append(Table(["output"], ["changed", "largest difference"], rows))
    return blocks


def which_edit(result: TryResult) -> str:
    """Returns the first lines that the edit changed, or "" if the result does not say."""
    if not result.edit:
        return "" if result.edit is None else "the same code as the original"
    places = [
        f"line {each.line} removed: {each.old}"
        if not each.new
        else f"line {each.line} {'is now' if each.old else 'added:'} {each.new}"
        for each in result.edit
    ]
    more = " \N{MIDDLE DOT} and more" if places[_MOST_PLACES:] else ""
    return " \N{MIDDLE DOT} ".join(elided(place, 120) for place in places[:_MOST_PLACES]) + more


def changes(result: TryResult) -> Line:
    """Returns a line on the output that the edit changed most."""
    if not result.outputs:
        return Line("Its passes keep no output that could be compared.", Tone.DOUBT)
    first = result.outputs[0]
    if not first.changed:
        return Line(f"No {_noun(first)} changed.", Tone.GOOD)
    where = f"{_amount(first)} of {quoted_resource(elided(first.resource, 44))}"
    if first.not_finite:
        return Line(f"It changes {where}. {_became_not_finite(first)}.", Tone.BAD)
    if first.max_difference is None:
        return Line(f"It changes {where}, some of which were NaN or infinite.", Tone.DOUBT)
    return Line(f"It changes {where}. The largest difference is {_largest(first)}.", Tone.DOUBT)


def picture_key(result: TryResult) -> str:
    """Returns the legend for the picture of the difference."""
    key = "Red is the smallest difference and yellow the largest. What is dark did not change."
    words = result.outputs and result.outputs[0].unit == "words"
    return f"The buffer's values run in rows. {key}" if words else key


def _noun(output: Output) -> str:
    return "pixel" if output.unit == "texels" else "value"


def _amount(output: Output) -> str:
    return f"{counted(output.changed, _noun(output))} ({output.changed_pct:.3g}%)"


def _became_not_finite(output: Output) -> str:
    return f"{counted(output.not_finite, _noun(output))} became NaN or infinite"


def _largest(output: Output) -> str:
    if output.not_finite:
        return _became_not_finite(output)
    return "not finite" if output.max_difference is None else f"{output.max_difference:.3g}"
