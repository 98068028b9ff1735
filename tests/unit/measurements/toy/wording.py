"""Words for the result of `toy`."""

from pyengine.present import conditions
from pyengine.present.model import ESTIMATE, Name, Row, Section, Table, estimate


def sections(recorder, result):
    return [conditions.of_replay(recorder, result), *saved(result)]


def saved(result):
    rows = [Row([Name(name), *estimate(time)]) for name, time in result.times.items()]
    return [Section("", [one_line(None, result), Table(["whole pass"], ESTIMATE, rows)])]


def one_line(recorder, result):
    return f"The toy timed {' and '.join(result.times)}."
