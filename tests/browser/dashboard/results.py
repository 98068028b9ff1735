"""Captures with made-up results, for what a tab does with a result of a real engine's size."""

from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.file import read_capture, save_capture
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.lines.saved import LINES, LinesResult, LineTime, Stage

COSTLIEST_LINE = 200


def statement(line):
    return f"let value{line} = {line}.0;"


def about(ms):
    return Estimate(ms, (0.9 * ms, 1.1 * ms), 9)


def long_listing():
    numbers = range(1, 301)
    lines = tuple(
        LineTime(n, 1, statement(n), "main", Stage.FRAGMENT, about(5 if n == COSTLIEST_LINE else 1))
        for n in numbers
    )
    code = "\n".join(map(statement, numbers))
    result = LinesResult(1, "main", "water", "waves", code, about(10), {}, lines, ReplayQuality())
    return Measurement(LINES, 1, codec.encode(result))


def trial():
    times = about(10), about(5), -50.0, (-55.0, -45.0)
    result = TryResult(1, "waves", ("main",), *times, "faster", (), None, ReplayQuality())
    return Measurement(TRY, 1, codec.encode(result))


def with_results(source, path, *measurements):
    capture = read_capture(source)
    capture.measurements += measurements
    save_capture(capture, path)
    return path
