"""A benchmark's figures, conditions and caveats."""

from collections.abc import Iterator

from pyengine.capture.bench import BenchResult, Interval, SweepPoint
from pyengine.present.conditions import adapter, exact_step
from pyengine.present.model import Cell, Name, Row, Section, Table, Terms, Times, time
from pyengine.present.units import MISSING


def sections(result: BenchResult) -> list[Section]:
    """Returns what `bench` prints: conditions, verdict and figures."""
    return [Section("", [conditions(result), verdict(result)]), *figures(result)]


def verdict(result: BenchResult) -> str:
    """Returns a sentence on whether the output matched the reference."""
    if not result.verified:
        return f"Wrong output, so no times are given. {result.mismatch}"
    output = result.output
    return (
        f"Verified against the reference: first outputs {', '.join(map(_number, output.first))}; "
        f"checksum {_number(output.checksum)}; largest error {_number(output.max_error, 3)}."
    )


def conditions(result: BenchResult) -> Terms:
    """Returns what was benchmarked, and on what."""
    given = result.conditions
    inputs = ", ".join(map(_array, given.input_shapes, given.input_dtypes)) or "none"
    steps = exact_step(given.cpu_clock_step_ns), exact_step(given.gpu_clock_step_ns)
    cache = ", ".join(f"{step.count} after {step.after}" for step in result.cache)
    values = {
        "Case": f"{given.case}, length {given.length:,}",
        "Adapter": adapter(given.adapter, given.software),
        "Versions": f"GPU Lens {given.version}, {given.browser}",
        "Arrays": f"inputs {inputs}; output {_array(given.shape, given.dtype)}",
        "Residency": given.residency,
        "Repeats": f"warm-ups {given.warmups}, samples {given.samples}",
        "Clock steps": f"wall {steps[0]}, GPU {steps[1]}",
        "Pipeline cache": cache or str(given.cache_count),
    }
    return Terms(values.items())


def figures(result: BenchResult) -> Iterator[Section]:
    """Yields the table of times and what each includes, or nothing if the output was wrong."""
    if not result.verified:
        return
    headings = ("median ms", "min ms", "max ms", "batch", "GB/s", "GFLOP/s")
    rows = [_interval_row(interval) for interval in result.intervals]
    table = Table(("interval", "state"), headings, rows, lead=headings[0])
    yield Section("", [table, *result.notes])
    meanings = {i.title: f"Includes {i.includes}. Excludes {i.excludes}." for i in result.intervals}
    yield Section("What each interval is", [Terms(meanings.items())])
    if result.sweep:
        columns = ("wall ms", "GPU ms", "GPU GB/s", "GPU GFLOP/s", "NumPy ms")
        table = Table(("length", "pipeline cache"), columns, list(map(_sweep_row, result.sweep)))
        refusals = (f"Refused. {point.refusal}" for point in result.sweep if point.refusal)
        yield Section("Sweep of warm runs: medians, with any batch in brackets", [table, *refusals])
    samples = {interval.title: Times(interval.samples_ms) for interval in result.intervals}
    yield Section("Samples, in ms", [Terms(samples.items(), aligned=True)])


def _interval_row(i: Interval) -> Row:
    times = map(time, (i.median_ms, i.min_ms, i.max_ms))
    return Row([Name(i.title), i.state, *times, f"{i.batch:,}", *_rates(i)])


def _sweep_row(point: SweepPoint) -> Row:
    reason = f"new entry for {point.cache_cause}" if point.cache_cause else "reused"
    cache = "refused" if point.refusal else f"{point.cache_count}: {reason}"
    wall, gpu, numpy = map(_median, (point.warm, point.warm_gpu, point.numpy))
    return Row([f"{point.length:,}", cache, wall, gpu, *_rates(point.warm_gpu), numpy])


def _median(interval: Interval | None) -> Cell:
    if interval is None:
        return MISSING
    return time(interval.median_ms, f" ({interval.batch:,})" if interval.batch > 1 else "")


def _rates(interval: Interval | None) -> list[str]:
    rates = (interval.gb_per_s, interval.gflop_per_s) if interval else (None, None)
    return [MISSING if rate is None else _number(rate, 3) for rate in rates]


def _number(value: float | None, digits: int = 7) -> str:
    if value is None:
        return "out of range"
    whole = value == int(value) or abs(value) >= 10 ** (digits - 1)
    return f"{value:,.0f}" if whole and abs(value) < 1e15 else f"{value:,.{digits}g}"


def _array(shape: tuple[int, ...], dtype: str) -> str:
    return f"{dtype}[{', '.join(map(str, shape))}]"
