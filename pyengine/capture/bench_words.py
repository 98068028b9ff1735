"""A benchmark's result in words, the same for the terminal and the dashboard."""

from pyengine.capture.bench import BenchResult, Interval, SweepPoint


def verdict(result: BenchResult) -> str:
    if not result.verified:
        return f"Wrong output, so no times are given. {result.mismatch}"
    output = result.output
    return (
        f"Verified against the reference: first outputs {', '.join(map(number, output.first))}; "
        f"checksum {number(output.checksum)}; largest error {number(output.max_error, 3)}."
    )


def conditions(result: BenchResult) -> dict[str, str]:
    given = result.conditions
    caveat = " (software: these times say little about a real GPU)" if given.software else ""
    inputs = ", ".join(map(_array, given.input_shapes, given.input_dtypes)) or "none"
    gpu_step = "unknown" if given.gpu_clock_step_ns is None else f"{given.gpu_clock_step_ns:,} ns"
    return {
        "Case": f"{given.case}, length {given.length:,}",
        "Adapter": given.adapter + caveat,
        "Versions": f"GPU Lens {given.version}, {given.browser}",
        "Arrays": f"inputs {inputs}; output {_array(given.shape, given.dtype)}",
        "Residency": given.residency,
        "Repeats": f"warm-ups {given.warmups}, samples {given.samples}",
        "Clock steps": f"wall {given.cpu_clock_step_ns:,} ns, GPU {gpu_step}",
        "Pipeline cache": ", ".join(f"{step.count} after {step.after}" for step in result.cache)
        or str(given.cache_count),
    }


def cache_change(point: SweepPoint) -> str:
    if point.refusal:
        return f"Refused. {point.refusal}"
    reason = f"new entry for {point.cache_cause}" if point.cache_cause else "reused"
    return f"{point.cache_count}: {reason}"


def rates(interval: Interval) -> str:
    named = ((interval.gb_per_s, "GB/s"), (interval.gflop_per_s, "GFLOP/s"))
    return ", ".join(f"{number(rate, 3)} {unit}" for rate, unit in named if rate is not None)


def number(value: float | None, digits: int = 7) -> str:
    if value is None:
        return "out of range"
    whole = value == int(value) or abs(value) >= 10 ** (digits - 1)
    return f"{value:,.0f}" if whole and abs(value) < 1e15 else f"{value:,.{digits}g}"


def _array(shape: tuple[int, ...], dtype: str) -> str:
    return f"{dtype}[{', '.join(map(str, shape))}]"
