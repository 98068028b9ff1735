"""Words for the result of `startup`."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.lanes.amounts import Amount
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.phases import Phase
from pyengine.analysis.startup.pipelines import Pipeline
from pyengine.capture.location import CodeLocation
from pyengine.measurements.startup.saved import Part, StartupResult, Visit
from pyengine.present import conditions, lanes
from pyengine.present.model import Block, Line, Name, Row, Section, Table, Times, Tone, time
from pyengine.present.units import counted, duration, elided, interval, left_to_json

_PHASES = {
    Phase.DOWNLOAD: "Downloads",
    Phase.STORAGE: "Reading responses and caches",
    Phase.PAGE: "Parsing and layout",
    Phase.SCRIPT: "Script and WebAssembly",
    Phase.GARBAGE: "Garbage collection",
    Phase.DEVICE: "Adapter and device",
    Phase.SHADERS: "Building shaders in script",
    Phase.COMPILE: "Compiling pipelines",
    Phase.UPLOADS: "Uploads and decoding",
    Phase.BROWSER: "Browser's work on other calls",
    Phase.GPU: "First GPU work",
    Phase.PROBE: "GPU Lens's own code",
    Phase.OTHER: "Not explained",
}
_ENDS = {
    "result": "The first result comes",
    "measure": "The measure ends",
    "submit": "The first submit is done",
}
_MOST_ROWS, _MOST_CAUSES, _MOST_NAMED = 8, 3, 3
#: A cause or a function with less than this share of the start is left to `--json`.
_LEAST_SHARE = 0.02
#: From this share on, what is not explained gets a hint.
_NOTABLE_SHARE = 0.15
_LONGEST_NAME = 36


def sections(recorder: Recorder, result: StartupResult) -> Iterator[Section]:
    """Yields what the command prints. The last section says what was watched."""
    yield from saved(result)
    loads = sum(len(each.loads_ms) for each in (result.first, result.second) if each)
    yield conditions.of_watching(recorder, counted(loads, "load"))


def saved(result: StartupResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    first = result.first
    doubts = [Line(text[:300], Tone.DOUBT) for text in result.untold[:_MOST_ROWS]]
    yield Section(_headline(result), [_waterfall(first, result.second), *_after(result), *doubts])
    if functions := _functions(first):
        yield Section("Your functions", functions)
    if first.measures:
        yield Section("Your measures", [_measures(first)])
    if first.pipelines:
        yield Section(_pipelines_title(first.pipelines), list(_pipelines(first.pipelines)))


def one_line(recorder: Recorder, result: StartupResult) -> str:
    """Returns how long each kind of visit takes."""
    return _headline(result)


def _headline(result: StartupResult) -> str:
    def after(visit: Visit) -> str:
        ci95_ms = visit.time.ci95_ms
        return duration(visit.time.mean_ms, 1) + (f" ({interval(ci95_ms, 1)})" if ci95_ms else "")

    text = f"{_ENDS.get(result.until, 'The first frame comes')} after {after(result.first)}"
    if result.second:
        text += f" on a first visit, and after {after(result.second)} on a second"
    return f"{text}."


def _whole(ms: float | None) -> Times:
    """Returns a time's cell in whole milliseconds, since a sample stands for one."""
    return Times(None if ms is None else [ms], margin_ms=2)


def _waterfall(first: Visit, second: Visit | None) -> Table:
    whole_ms = first.time.mean_ms or 1
    again = {part.cause: part.time.mean_ms for part in second.phases} if second else {}
    causes_again = {part.cause: part.time.mean_ms for part in second.causes} if second else {}

    def row(name: str | Name, time: Amount, second_ms: float | None, tone: Tone) -> Row:
        figures = _whole(time.mean_ms), _whole(time.margin_ms), f"{time.mean_ms / whole_ms:.0%}"
        return Row([name, *figures, _whole(second_ms)], tone)

    def drawn(row: Row, part: Part) -> Row:
        scale = first.median_ms or 1
        return row._replace(marks=[("bar", a / scale, b / scale) for a, b in part.stretches_ms])

    rows = []
    for part in first.phases:
        phase = part.cause.phase
        second_ms = again.pop(part.cause, 0)
        rows.append(drawn(row(_PHASES[phase], part.time, second_ms, Tone.STRONG), part))
        for each in [each for each in first.causes if each.cause.phase is phase][:_MOST_CAUSES]:
            if each.time.mean_ms >= _LEAST_SHARE * whole_ms:
                source = each.cause.source
                name = f"{each.cause.name} {source.short}" if source else each.cause.name
                cell = Name(f"- {elided(name, _LONGEST_NAME)}")
                second_ms = causes_again.get(each.cause, 0)
                rows.append(drawn(row(cell, each.time, second_ms, Tone.PLAIN), each))
    rows += [row(_PHASES[cause.phase], Amount(0), ms, Tone.STRONG) for cause, ms in again.items()]
    total = row("In all", first.time, second.time.mean_ms if second else None, Tone.STRONG)
    figures = ("ms", "+/- 95%", "share", "2nd visit")
    picture = f"0 to {duration(first.median_ms, 1)}"
    table = Table(("phase",), figures, rows, [total], "ms", "share", picture, is_waterfall=True)
    table = table if first.time.ci95_ms else table.without("+/- 95%")
    return table if second else table.without("2nd visit")


def _after(result: StartupResult) -> Iterator[str]:
    visit = result.first
    unexplained_ms = sum(p.time.mean_ms for p in visit.phases if p.cause.phase is Phase.OTHER)
    if unexplained_ms >= _NOTABLE_SHARE * visit.time.mean_ms:
        yield (
            "In the time that is not explained, the page was idle and awaited nothing that is "
            "recorded. Look for a timer, a click, IndexedDB or a socket."
        )
    units = "Runs" if result.until == "result" else "Frames"
    if visit.steady_ms is None:
        yield f"{units} did not become steady while the page was watched. Try a longer --seconds."
    elif (later_ms := visit.steady_ms - visit.median_ms) < _LEAST_SHARE * visit.median_ms:
        yield f"{units} are steady from then on."
    else:
        most = (f"{_PHASES[p].lower()} {duration(ms, 1)}" for p, ms in visit.until_steady_ms[:2])
        yield f"{units} are steady {duration(later_ms, 1)} later, after: {', '.join(most)}."


def _place(source: CodeLocation | None) -> Name:
    return Name(str(source) if source else "-")


def _functions(visit: Visit) -> list[Block]:
    least_ms = _LEAST_SHARE * visit.time.mean_ms
    own = [each for each in visit.functions if each.own and each.charged.mean_ms >= least_ms]
    rows = [
        Row(
            [
                Name(lanes.function_name(each.location)),
                _place(each.location),
                each.thread,
                *(_whole(t.mean_ms) for t in (each.charged, each.self_time, each.total)),
            ]
        )
        for each in sorted(own, key=lambda each: -each.charged.mean_ms)[:_MOST_ROWS]
    ]
    table = lanes.functions_table(("with libraries ms", "alone ms", "total ms"), rows)
    return [table] if rows else []


def _measures(visit: Visit) -> Table:
    rows = [
        Row([Name(each.name), _whole(each.start_ms), _whole(each.ms), f"{each.count:,}"])
        for each in sorted(visit.measures[:_MOST_ROWS], key=lambda each: each.start_ms)
    ]
    return Table(("measure",), ("from ms", "ms", "count"), rows, lead="ms")


def _compile_ms(pipelines: Sequence[Pipeline]) -> str:
    times_ms = [each.compile_ms for each in pipelines if each.compile_ms is not None]
    return duration(sum(times_ms)) if times_ms else "an unknown time"


def _pipelines_title(pipelines: Sequence[Pipeline]) -> str:
    blocking = sum(each.blocking for each in pipelines)
    count = counted(len(pipelines), "pipeline")
    return f"{count}, {blocking:,} blocking, compiled in {_compile_ms(pipelines)}"


def _pipelines(pipelines: Sequence[Pipeline]) -> Iterator[Block]:
    costliest = sorted(pipelines, key=lambda each: -(each.compile_ms or 0))
    rows = [
        Row(
            [
                Name(each.name),
                _place(each.source),
                "yes" if each.blocking else "no",
                time(each.compile_ms),
                _whole(each.called_ms),
            ]
        )
        for each in costliest[:_MOST_ROWS]
    ]
    yield Table(
        ("pipeline", "where", "blocks"),
        ("compile ms", "made at ms"),
        rows,
        (),
        "compile ms",
        shortest_name=lanes.SHORTEST_NAME,
    )
    if others := len(pipelines) - len(rows):
        yield left_to_json(others, "cheaper one")
    for title, found in (
        ("Duplicates of an earlier one", [each for each in costliest if each.is_duplicate]),
        ("Never used while watched", [each for each in costliest if each.used_ms is None]),
    ):
        if found:
            names = list(dict.fromkeys(elided(each.name, _LONGEST_NAME) for each in found))
            listed = ", ".join(names[:_MOST_NAMED]) + (" and others" if names[_MOST_NAMED:] else "")
            text = f"{title}: {len(found):,}, compiled in {_compile_ms(found)} ({listed})."
            yield Line(text, Tone.DOUBT)
    for each in [each for each in costliest if each.difference][:_MOST_NAMED]:
        own, twin = (elided(name or "", _LONGEST_NAME) for name in (each.name, each.twin))
        twin = "an earlier one" if own == twin else twin
        yield f"{own} differs little from {twin}: {each.difference}."
