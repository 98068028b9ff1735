"""A benchmark's result for the terminal."""

from pyengine.capture import bench_words as words
from pyengine.capture.bench import BenchResult, Interval
from webapp.host.output.tables import (
    MISSING,
    NAME_LIMIT,
    milliseconds,
    new_table,
    print_line,
    print_table,
)
from webapp.host.output.terminal import plain


def print_bench(result: BenchResult) -> None:
    for name, value in words.conditions(result).items():
        print_line(f"{name}: {value}")
    print_line(words.verdict(result))
    if not result.verified:
        return
    _print_intervals(result)
    _heading("Samples, in ms")
    for interval in result.intervals:
        samples = " ".join(map(milliseconds, interval.samples_ms)) or MISSING
        print_line(f"{interval.title:<11}{samples}")
    if result.sweep:
        _print_sweep(result)
    _heading("What each interval is")
    for interval in result.intervals:
        print_line(f"{interval.title}: includes {interval.includes}. Excludes {interval.excludes}.")
    _heading("Notes")
    for note in result.notes:
        print_line(note)


def _heading(text: str) -> None:
    print_line("")
    print_line(text, "bold")


def _print_intervals(result: BenchResult) -> None:
    print_line("")
    figures = ("median ms", "min ms", "max ms", "batch", "GB/s", "GFLOP/s")
    table = new_table(("interval", "state"), figures)
    for interval in result.intervals:
        if interval is result.numpy:
            table.add_section()
        table.add_row(
            plain(interval.title, NAME_LIMIT),
            plain(interval.state, NAME_LIMIT),
            *map(milliseconds, (interval.median_ms, interval.min_ms, interval.max_ms)),
            f"{interval.batch:,}",
            _rate(interval.gb_per_s),
            _rate(interval.gflop_per_s),
        )
    print_table(table)


def _print_sweep(result: BenchResult) -> None:
    _heading("Sweep of warm runs: medians in ms, with any batch in brackets")
    table = new_table((), ("length", "wall", "GPU", "GPU GB/s", "GPU GFLOP/s", "NumPy"))
    table.add_column("pipeline cache", overflow="fold")
    for point in result.sweep:
        gpu = point.warm_gpu
        table.add_row(
            f"{point.length:,}",
            _median(point.warm),
            _median(gpu),
            _rate(gpu.gb_per_s if gpu else None),
            _rate(gpu.gflop_per_s if gpu else None),
            _median(point.numpy),
            "refused" if point.refusal else plain(words.cache_change(point), 80),
        )
    print_table(table)
    for point in result.sweep:
        if point.refusal:
            print_line(words.cache_change(point))


def _median(interval: Interval | None) -> str:
    if interval is None:
        return MISSING
    batch = f" ({interval.batch:,})" if interval.batch > 1 else ""
    return milliseconds(interval.median_ms) + batch


def _rate(rate: float | None) -> str:
    return MISSING if rate is None else words.number(rate, 3)
