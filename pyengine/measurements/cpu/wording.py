"""Words for the result of `cpu`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.amounts import Amount
from pyengine.analysis.lanes.calls import CallCost
from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.recorder import Recorder
from pyengine.capture.location import CodeLocation
from pyengine.measurements.cpu.saved import CpuResult
from pyengine.present import conditions, lanes
from pyengine.present.commands import command_on, target_words
from pyengine.present.model import Block, Cell, Line, Name, Row, Section, Table, Times, Tone
from pyengine.present.units import counted, duration, elided, left_to_json, size

_MOST_ROWS, _MOST_FILES = 10, 4
#: A function with less than this share of the script lane is left to `--json`.
_LEAST_SHARE = 0.005
_LONGEST_PLACE = 44


def sections(recorder: Recorder, result: CpuResult) -> Iterator[Section]:
    """Yields what the command prints. The last section says what was watched."""
    yield from saved(result)
    account = result.account
    command = command_on(target_words(recorder), "why")
    if command and account.submitting and account.bound is not Bound.DISPLAY:
        yield Section("", [f"Next, for what each fix would save: {command}"])
    yield conditions.of_watching(recorder, counted(account.count, account.unit))


def saved(result: CpuResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    account = result.account
    doubts = [Line(text[:300], Tone.DOUBT) for text in result.untold[:_MOST_ROWS]]
    yield Section(lanes.headline(account), [lanes.table(account), *doubts])
    yield from tables(account, result.calls)


def tables(account: Account, calls: Sequence[CallCost]) -> Iterator[Section]:
    """Yields the costliest of the user's functions, of libraries' functions, and of the calls."""
    least_ms = _LEAST_SHARE * sum(thread.script.mean_ms for thread in account.threads)
    notable = [each for each in account.functions if each.charged.mean_ms >= least_ms]
    if own := sorted((each for each in notable if each.own), key=lambda f: -f.charged.mean_ms):
        yield Section("Your functions", _functions(account, own))
    if theirs := [each for each in notable if not each.own]:
        yield Section("Functions in libraries", [*_functions(account, theirs), _by_file(account)])
    if calls:
        yield Section(f"WebGPU calls in a {account.unit}", _calls(calls))


def one_line(recorder: Recorder, result: CpuResult) -> str:
    """Returns what limits the frame, and its lanes."""
    return lanes.headline(result.account)


def _functions(account: Account, functions: Sequence[FunctionCost]) -> list[Block]:
    listed, several = functions[:_MOST_ROWS], len({f.thread for f in account.functions}) > 1
    rows = [
        Row(
            [
                Name(lanes.function_name(each.location)),
                _place(each.location),
                each.thread,
                lanes.mean_cell(each.charged),
                _margin(each.charged),
                lanes.mean_cell(each.self_time),
                lanes.mean_cell(each.total),
            ]
        )
        for each in listed
    ]
    calls_libraries = any(each.charged != each.self_time for each in listed)
    lead = "with libraries ms" if calls_libraries else "self ms"
    table = lanes.functions_table((lead, "+/- 95%", "alone ms", "total ms"), rows)
    table = table if several else table.without("thread")
    return [table if calls_libraries else table.without("alone ms")]


def _by_file(account: Account) -> str:
    """Returns a sentence on the libraries' time by file.

    An engine's time is spread over hundreds of functions, and WebAssembly's have no names.
    """
    times: defaultdict[str, float] = defaultdict(float)
    for each in account.functions:
        times[each.location.file.rpartition("/")[2]] += 0 if each.own else each.self_time.mean_ms
    most = sorted(filter(times.get, times), key=lambda file: -times[file])[:_MOST_FILES]
    listed = (f"{elided(file, _LONGEST_PLACE)} {duration(times[file])}" for file in most)
    return f"By file: {', '.join(listed)}."


def _calls(calls: Sequence[CallCost]) -> list[Block]:
    rows = [
        Row(
            [
                Name(each.name),
                _place(each.source),
                "-" if each.count is None else f"{each.count:,.1f}".removesuffix(".0"),
                size(each.size_bytes) if each.size_bytes else "",
                lanes.mean_cell(each.time),
                _margin(each.time),
            ]
        )
        for each in calls[:_MOST_ROWS]
    ]
    figures = ("calls", "bytes", "ms", "+/- 95%")
    table = Table(("method", "from"), figures, rows, lead="ms", shortest_name=lanes.SHORTEST_NAME)
    if all(each.count is None for each in calls):
        table = table.without("calls").without("bytes")
    others = len(calls) - len(rows)
    return [table, left_to_json(others, "cheaper one")] if others else [table]


def _place(location: CodeLocation | None) -> Cell:
    return Name(str(location)) if location else "(a library)"


def _margin(amount: Amount | None) -> Times:
    margin_ms = amount.margin_ms if amount else None
    return Times(None if margin_ms is None else [margin_ms], margin_ms=margin_ms)
